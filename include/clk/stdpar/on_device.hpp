// The primitives of which the algorithms are made, on the current device: launches and queries.
#pragma once

#include <clk/launch.hpp>
#include <clk/query.hpp>
#include <clk/stdpar/steps.hpp>
#include <cstddef>
#include <new>
#include <optional>
#include <type_traits>

namespace clk::detail::stdpar {

/// Whether a buffer can hold it.
template <class Value>
inline constexpr bool is_plain =
    plain_data<Value> && std::is_copy_constructible_v<Value> && std::is_copy_assignable_v<Value>;

/// The kernel that takes a step at each index.
template <class Step>
struct each_index {
  static constexpr bool may_race = true;

  Step base;

  void operator()(std::size_t i) const { base(i); }
};

/// A step's results as a query's source. Steps may be repeated, so it admits to no functions.
template <class Value, class Step>
struct step_source {
  using value_type = Value;
  static constexpr bool filtered = false;
  static constexpr bool in_host_memory = false;
  static constexpr callees calls{};

  Step base;
  std::size_t count;

  [[nodiscard]] std::size_t size() const { return count; }
  [[nodiscard]] Value at(std::size_t i) const { return static_cast<Value>(base(i)); }
  [[nodiscard]] decltype(auto) read(std::size_t i) const { return base(i); }
  void feed(std::size_t, auto&& raw, const auto& sink) const {
    const Value value = static_cast<Value>(raw);
    sink(value);
  }
};

/// Those at whose index `keep` is true. The standard counts a predicate's calls, so a query must
/// know of this one.
template <class Value, class Step, class Keep>
struct kept_source : step_source<Value, Step> {
  static constexpr bool filtered = true;
  static constexpr callees calls{.any = true, .captures = true};

  Keep keep;

  void prepare() {}
  void feed(std::size_t i, auto&& raw, const auto& sink) const {
    if (keep(i)) step_source<Value, Step>::feed(i, raw, sink);
  }
};

/// Yields where the step is true.
template <class Step>
struct match_source : step_source<bool, Step> {
  static constexpr bool filtered = true;

  void feed(std::size_t, bool matches, const auto& sink) const {
    if (matches) sink(matches);
  }
};

template <class Value>
struct indexed {
  Value value;
  std::size_t index;
};

template <class Value, class Step>
struct indexed_source : step_source<Value, Step> {
  using value_type = indexed<Value>;

  [[nodiscard]] value_type at(std::size_t i) const { return {this->read(i), i}; }
  void feed(std::size_t i, auto&& raw, const auto& sink) const { sink(value_type{raw, i}); }
};

/// An operator or a comparison as queries call it: const, and with const operands.
template <class Value, class Function>
struct binary {
  Function base;

  auto operator()(const Value& left, const Value& right) const {
    if constexpr (std::is_invocable_v<Function&, Value&, Value&>) {
      return stdpar::callable(base)(const_cast<Value&>(left), const_cast<Value&>(right));
    } else {
      return stdpar::callable(base)(Value(left), Value(right));
    }
  }
  auto operator()(const indexed<Value>& left, const indexed<Value>& right) const {
    return (*this)(left.value, right.value);
  }
};

/// Queries have quicker kernels for the standard's operators on numbers, if they can see them.
template <class Value, class Function>
auto for_query(const Function& function) {
  if constexpr (std::conjunction_v<
                    std::is_arithmetic<Value>, std::is_empty<Function>,
                    std::is_invocable<const Function&, const Value&, const Value&>>) {
    return function;
  } else {
    return binary<Value, Function>{function};
  }
}

template <class Value>
struct device_scratch {
  buffer<Value> base;

  [[nodiscard]] std::size_t size() const { return base.size(); }
  Value* operator()(std::size_t i) const { return base.data() + i; }
};

template <class Value, class Step>
struct stores_result {
  device_scratch<Value> scratch;
  Step base;

  void operator()(std::size_t i) const { ::new (static_cast<void*>(scratch(i))) Value(base(i)); }
};

/// Puts a value before each of a scan's totals.
template <class Value, class Op>
struct prefixed {
  Value init;
  binary<Value, Op> base;

  Value operator()(const Value& total) const { return static_cast<Value>(base(init, total)); }
};

struct on_device {
  template <class Step>
  void each(std::size_t size, const each_index<Step>& kernel) const {
    clk::parallel_for(size, kernel);
  }

  template <class Step>
  void each(std::size_t size, Step step) const {
    each(size, each_index<Step>{std::move(step)});
  }

  /// The first index at which the step is true, or `size`.
  template <class Step>
  std::size_t find(std::size_t size, const Step& step) const {
    return detail::first_position(match_source<Step>{{step, size}}).value_or(size);
  }

  /// Operands keep their order.
  template <class Value, class Op, class Step>
  Value reduce(std::size_t size, const Value& init, const Op& op, const Step& step) const {
    return step_source<Value, Step>{step, size} | clk::reduce(init, stdpar::for_query<Value>(op));
  }

  /// The index of the first of the least results.
  template <class Value, class Less, class Step>
  std::size_t least(std::size_t size, const Less& less, const Step& step) const {
    const indexed_source<Value, Step> source{{step, size}};
    return (source | clk::min(binary<Value, Less>{less}))->index;
  }

  /// `init` is a `Value`, or `std::nullopt` for an inclusive scan that has none.
  template <bool Inclusive, class Value, class Init, class Op, class Step, class Out>
  void scan(std::size_t size, const Init& init, const Op& op, const Step& step, Out out) const {
    const step_source<Value, Step> source{step, size};
    const auto join = stdpar::for_query<Value>(op);
    using totals = device_scratch<Value>;
    if constexpr (!Inclusive) {
      each(size, stdpar::copying(out, totals{source | clk::exclusive_scan(init, join)}));
    } else if constexpr (std::is_same_v<Init, std::nullopt_t>) {
      each(size, stdpar::copying(out, totals{source | clk::inclusive_scan(join)}));
    } else {
      each(size, stdpar::zip(assigns<prefixed<Value, Op>>{{init, {op}}}, out,
                             totals{source | clk::inclusive_scan(join)}));
    }
  }

  /// Room for numbers.
  template <class Value>
  device_scratch<Value> allocate(std::size_t size) const {
    return {{size, uninitialized}};
  }

  /// The step's results, as a sequence that knows its size.
  template <class Value, class Step>
  device_scratch<Value> store(std::size_t size, const Step& step) const {
    const device_scratch<Value> scratch = allocate<Value>(size);
    each(size, stores_result<Value, Step>{scratch, step});
    return scratch;
  }

  /// Only those at whose index `keep` is true. It sees no element that has been moved from.
  template <class Value, class Step, class Keep>
  device_scratch<Value> store_if(std::size_t size, const Step& step, const Keep& keep) const {
    return {kept_source<Value, Step, Keep>{{step, size}, keep} | clk::to_buffer()};
  }

  /// Stably.
  template <class Value, class Less>
  void sort(const device_scratch<Value>& scratch, const Less& less) const {
    clk::sort(scratch.base, stdpar::for_query<Value>(less));
  }

  /// How many neighbours one index should walk, in an algorithm that searches for where to start.
  [[nodiscard]] std::size_t run_length() const { return current_device().is_gpu() ? 8 : 4096; }
};

}  // namespace clk::detail::stdpar
