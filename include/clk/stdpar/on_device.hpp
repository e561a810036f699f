// The primitives of which the algorithms are made, on the current device: launches and queries.
#pragma once

#include <clk/launch.hpp>
#include <clk/query.hpp>
#include <clk/query/index_fold.hpp>
#include <clk/stdpar/steps.hpp>
#include <cstddef>
#include <new>
#include <optional>
#include <type_traits>
#include <utility>

namespace clk::detail::stdpar {

/// Whether a buffer can hold it.
template <class Value>
inline constexpr bool is_plain =
    plain_data<Value> && std::is_copy_constructible_v<Value> && std::is_copy_assignable_v<Value>;

/// The kernel that takes a step at each index.
template <class Step>
struct each_index {
  Step base;

  void operator()(std::size_t i) const { base(i); }
};

/// The same for a step that is a whole algorithm. It is its own probe, and clkc knows by its name
/// to check its iterators as it does the user's pointers.
template <class Step>
struct each_element {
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

/// Those at whose index `keep` is true.
template <class Value, class Step, class Keep>
struct kept_source : step_source<Value, Step> {
  static constexpr bool filtered = true;

  Keep keep;

  void prepare() {}
  [[nodiscard]] bool keeps(std::size_t i) const { return keep(i); }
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

/// Where a scan's results go.
template <class Sequence>
struct writes_to {
  Sequence base;

  void operator()(std::size_t position, const auto& value) const { *base(position) = value; }
};

/// The same for results whose number is known only afterwards.
template <class Value>
struct writes_within {
  pointed<Value> base;
  std::size_t room;

  void operator()(std::size_t position, const Value& value) const {
    if (position < room) *base(position) = value;
  }
};

struct on_device {
  const kernel_desc& call;
  const char* location;  // see `throw_short_range`

  /// Ends the program unless there is memory for `size` indexes of each sequence or step.
  void require(std::size_t size, const auto&... sequences) const {
    const std::size_t room = stdpar::room_in(sequences...);
    if (room < size) throw_short_range(call, location, size, room);
  }

  template <class Step>
  void each(std::size_t size, const each_element<Step>& kernel) const {
    clk::parallel_for(size, kernel);
  }

  template <class Step>
  void each(std::size_t size, Step step) const {
    require(size, step);
    clk::parallel_for(size, each_index<Step>{std::move(step)});
  }

  /// The first index at which the step is true, or `size`.
  template <class Step>
  std::size_t find(std::size_t size, const Step& step) const {
    require(size, step);
    return detail::first_position(match_source<Step>{{step, size}}).value_or(size);
  }

  /// Operands keep their order.
  template <class Value, class Op, class Step>
  Value reduce(std::size_t size, const Value& init, const Op& op, const Step& step) const {
    require(size, step);
    const auto join = stdpar::for_query<Value>(op);
    if constexpr (computes_elements<Step>) {
      // A launch can prove the function's bounds in these kernels, and not in a query's.
      return detail::reduce_space<Value, std::size_t>(nullptr, {.extent = {size}, .rank = 1}, init,
                                                      join, step, std::index_sequence<0>());
    } else {
      return step_source<Value, Step>{step, size} | clk::reduce(init, join);
    }
  }

  /// The index of the first of the least results.
  template <class Value, class Less, class Step>
  std::size_t least(std::size_t size, const Less& less, const Step& step) const {
    require(size, step);
    const indexed_source<Value, Step> source{{step, size}};
    return (source | clk::min(binary<Value, Less>{less}))->index;
  }

  /// `init` is a `Value`, or `std::nullopt` for an inclusive scan that has none.
  template <bool Inclusive, class Value, class Init, class Op, class Step, class Out>
  void scan(std::size_t size, const Init& init, const Op& op, const Step& step, Out out) const {
    require(size, step, out);
    using source = step_source<Value, Step>;
    const auto fold = detail::fold_for_scan<Value, source>(stdpar::for_query<Value>(op));
    auto seed = fold.empty();
    if constexpr (!std::is_same_v<Init, std::nullopt_t>) fold.add(seed, init);
    constexpr scan_kind kind = Inclusive ? scan_kind::inclusive : scan_kind::exclusive;
    detail::scan_into<kind>(source{step, size}, fold, seed, writes_to<Out>{out});
  }

  /// Room for numbers.
  template <class Value>
  device_scratch<Value> allocate(std::size_t size) const {
    return {{size, uninitialized}};
  }

  /// The step's results, as a sequence that knows its size.
  template <class Value, class Step>
  device_scratch<Value> store(std::size_t size, const Step& step) const {
    require(size, step);
    const device_scratch<Value> scratch = allocate<Value>(size);
    each(size, stores_result<Value, Step>{scratch, step});
    return scratch;
  }

  /// Gives `use(verdicts)`, a step with the results of `keep` that may be taken again and again.
  /// The standard counts a predicate's calls, but they can be told only by their effects.
  template <class Keep, class Use>
  auto with_verdicts(std::size_t size, const Keep& keep, const Use& use) const {
    require(size, keep);
    const each_index<Keep> effects{keep};
    if (!writes_or_prints(kernel_for<each_index<Keep>, std::size_t>(), &effects)) return use(keep);
    return use(stdpar::zip(std::identity{}, store<bool>(size, keep)));
  }

  /// Only the results at whose index the verdict `keep` is true.
  template <class Value, class Step, class Keep>
  device_scratch<Value> store_if(std::size_t size, const Step& step, const Keep& keep) const {
    return {kept_source<Value, Step, Keep>{{step, size}, keep} | clk::to_buffer()};
  }

  /// The same straight into memory that is not read, and gives their number.
  template <class Value, class Step, class Keep>
  std::size_t write_if(std::size_t size, const Step& step, const Keep& keep,
                       pointed<Value> out) const {
    const std::size_t count = detail::scan_into<scan_kind::compact>(
        kept_source<Value, Step, Keep>{{step, size}, keep}, count_fold<Value>{}, 0,
        writes_within<Value>{out, stdpar::room_in(out)});
    require(count, out);
    return count;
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
