// The primitives of on_device.hpp for calls that no device can run: any C++, on the host's cores.
#pragma once

#include <algorithm>
#include <atomic>
#include <clk/stdpar/steps.hpp>
#include <clk/stdpar/venue.hpp>
#include <cstddef>
#include <memory>
#include <numeric>
#include <optional>
#include <vector>

namespace clk::detail::stdpar {

/// Whoever makes one must construct all of its elements.
template <class Value>
class host_scratch {
 public:
  explicit host_scratch(std::size_t size)
      : elements_(std::allocator<Value>().allocate(size),
                  [size](Value* first) {
                    std::destroy_n(first, size);
                    std::allocator<Value>().deallocate(first, size);
                  }),
        size_(size) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  Value* operator()(std::size_t i) const { return elements_.get() + i; }

 private:
  std::shared_ptr<Value> elements_;
  std::size_t size_;
};

struct on_cores {
  /// Such a call has no kernel that knows its line.
  void require(std::size_t, const auto&...) const {}

  template <class Step>
  void each(std::size_t size, const Step& step) const {
    pieces(size).run([&](std::size_t, std::size_t first, std::size_t last) {
      for (std::size_t i = first; i < last; ++i) step(i);
    });
  }

  template <class Step>
  std::size_t find(std::size_t size, const Step& step) const {
    std::atomic<std::size_t> found = size;
    pieces(size).run([&](std::size_t, std::size_t i, std::size_t last) {
      for (; i < std::min(last, found.load(std::memory_order_relaxed)); ++i) {
        if (!step(i)) continue;
        for (std::size_t known = found; i < known && !found.compare_exchange_weak(known, i);) {
        }
      }
    });
    return found;
  }

  template <class Value, class Op, class Step>
  Value reduce(std::size_t size, Value init, const Op& op, const Step& step) const {
    if (size == 1) return join<Value>(op, init, step(0));
    for (std::optional<Value>& total : totals<Value>(pieces(size, 2), op, step))
      init = join<Value>(op, init, *total);
    return init;
  }

  template <bool Inclusive, class Value, class Init, class Op, class Step, class Out>
  void scan(std::size_t size, const Init& init, const Op& op, const Step& step, Out out) const {
    const pieces split(size, 2);
    // Each piece's total gives way to all that comes before it.
    auto before = size == 1 ? std::vector<std::optional<Value>>(1) : totals<Value>(split, op, step);
    std::optional<Value> running = init;
    for (std::optional<Value>& total : before) {
      std::swap(total, running);
      if (total && running) running = join<Value>(op, *total, *running);
    }
    split.run([&](std::size_t piece, std::size_t first, std::size_t last) {
      std::optional<Value> total = std::move(before[piece]);
      for (std::size_t i = first; i < last; ++i) {
        if constexpr (!Inclusive) {
          *out(i) = std::exchange(*total, join<Value>(op, *total, step(i)));
        } else if constexpr (std::is_same_v<Init, std::nullopt_t>) {
          *out(i) = total.emplace(total ? join<Value>(op, *total, step(i)) : Value(step(i)));
        } else {
          *out(i) = total.emplace(join<Value>(op, *total, step(i)));
        }
      }
    });
  }

  template <class Value>
  host_scratch<Value> allocate(std::size_t size) const {
    return host_scratch<Value>(size);
  }

  template <class Value, class Step>
  host_scratch<Value> store(std::size_t size, const Step& step) const {
    const host_scratch<Value> scratch(size);
    each(size, [&](std::size_t i) { ::new (static_cast<void*>(scratch(i))) Value(step(i)); });
    return scratch;
  }

  template <class Keep, class Use>
  auto with_verdicts(std::size_t size, const Keep& keep, const Use& use) const {
    return use(stdpar::zip(std::identity{}, store<bool>(size, keep)));
  }

  template <class Value, class Step, class Keep>
  host_scratch<Value> store_if(std::size_t size, const Step& step, const Keep& keep) const {
    const pieces split(size);
    std::vector<std::size_t> starts(split.count() + 1);
    split.run([&](std::size_t piece, std::size_t first, std::size_t last) {
      std::size_t count = 0;
      for (std::size_t i = first; i < last; ++i) count += keep(i) ? 1 : 0;
      starts[piece + 1] = count;
    });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    const host_scratch<Value> scratch(starts.back());
    split.run([&](std::size_t piece, std::size_t first, std::size_t last) {
      Value* next = scratch(starts[piece]);
      for (std::size_t i = first; i < last; ++i) {
        if (keep(i)) ::new (static_cast<void*>(next++)) Value(step(i));
      }
    });
    return scratch;
  }

  template <class Value, class Less>
  void sort(const host_scratch<Value>& scratch, const Less& less) const {
    const pieces split(scratch.size(), run_length());
    const auto start = [&](std::size_t piece) { return scratch(split.start(piece)); };
    const auto order = [&](const Value& left, const Value& right) {
      return stdpar::callable(less)(const_cast<Value&>(left), const_cast<Value&>(right));
    };
    each(split.count(), [&](std::size_t i) { std::stable_sort(start(i), start(i + 1), order); });
    for (std::size_t width = 1; width < split.count(); width *= 2) {
      each((split.count() + width - 1) / (2 * width), [&](std::size_t pair) {
        const std::size_t first = 2 * width * pair;
        std::inplace_merge(start(first), start(first + width), start(first + 2 * width), order);
      });
    }
  }

  [[nodiscard]] std::size_t run_length() const { return 1024; }

 private:
  template <class Value, class Op>
  static Value join(const Op& op, auto&& left, auto&& right) {
    return static_cast<Value>(stdpar::callable(op)(left, right));
  }

  /// Each piece starts from two elements, since only `op` need know how to make a `Value` of them.
  template <class Value, class Op, class Step>
  static std::vector<std::optional<Value>> totals(pieces split, const Op& op, const Step& step) {
    std::vector<std::optional<Value>> all(split.count());
    split.run([&](std::size_t piece, std::size_t first, std::size_t last) {
      Value total = start_total<Value>(op, step, first);
      for (std::size_t i = first + 2; i < last; ++i) total = join<Value>(op, total, step(i));
      all[piece].emplace(std::move(total));
    });
    return all;
  }

  /// Narrow numbers would overflow before they became a `Value`.
  template <class Value, class Op, class Step>
  static Value start_total(const Op& op, const Step& step, std::size_t first) {
    if constexpr (std::is_arithmetic_v<Value> && std::is_convertible_v<decltype(step(0)), Value>) {
      return join<Value>(op, static_cast<Value>(step(first)), step(first + 1));
    } else {
      return join<Value>(op, step(first), step(first + 1));
    }
  }
};

}  // namespace clk::detail::stdpar
