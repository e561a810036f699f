// The keys and, for sort_by_key, the values that a sort moves together.
#pragma once

#include <clk/buffer.hpp>
#include <cstddef>
#include <type_traits>

namespace clk::detail {

struct no_values {};

template <class Key, class Value>
struct sort_arrays {
  static constexpr bool has_values = !std::is_same_v<Value, no_values>;

  buffer<Key> keys;
  std::conditional_t<has_values, buffer<Value>, no_values> values;

  /// Uninitialised arrays of the same length.
  [[nodiscard]] sort_arrays make_scratch() const {
    if constexpr (has_values) {
      return {buffer<Key>(keys.size(), uninitialized), buffer<Value>(keys.size(), uninitialized)};
    } else {
      return {buffer<Key>(keys.size(), uninitialized), {}};
    }
  }

  /// It does nothing if they are the same.
  void copy_from(const sort_arrays& from) const {
    clk::copy(from.keys, keys);
    if constexpr (has_values) clk::copy(from.values, values);
  }

  // For kernels.

  void set_value(std::size_t to, const sort_arrays& from, std::size_t index) const {
    if constexpr (has_values) values.data()[to] = from.values.data()[index];
  }

  /// Asks for the cache lines that follow an element's. A core's own prefetcher loses track of
  /// stores that go to hundreds of places in turn.
  void prefetch_after([[maybe_unused]] std::size_t index) const {
#ifdef __CLKC__
    cl::clk_prefetch(reinterpret_cast<const char*>(keys.data() + index) + 64);
    if constexpr (has_values)
      cl::clk_prefetch(reinterpret_cast<const char*>(values.data() + index) + 64);
#endif
  }

  void set(std::size_t to, const sort_arrays& from, std::size_t index) const {
    keys.data()[to] = from.keys.data()[index];
    set_value(to, from, index);
  }
};

}  // namespace clk::detail
