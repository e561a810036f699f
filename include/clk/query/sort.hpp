// Stable sorts of a buffer in place.
#pragma once

#include <clk/buffer.hpp>
#include <clk/error.hpp>
#include <clk/query/merge_sort.hpp>
#include <clk/query/radix_sort.hpp>
#include <functional>
#include <string>
#include <type_traits>

namespace clk {
namespace detail {

template <class Key, class Value, class Less>
void stable_sort(const sort_arrays<Key, Value>& arrays, const Less& less) {
  constexpr bool upwards =
      is_operator<Less, std::less, Key> || std::is_same_v<Less, std::ranges::less>;
  constexpr bool downwards =
      is_operator<Less, std::greater, Key> || std::is_same_v<Less, std::ranges::greater>;

  if (arrays.keys.size() < 2) return;
  if constexpr (std::is_arithmetic_v<Key> && sizeof(Key) <= 8 && (upwards || downwards)) {
    detail::radix_sort(arrays, downwards);
  } else {
    detail::merge_sort(arrays, less);
  }
}

inline void require_value_per_key(const char* function, std::size_t keys, std::size_t values) {
  if (keys == values) return;
  throw error(std::string(function) + " needs a value for each key, but got " +
              std::to_string(keys) + " keys and " + std::to_string(values) + " values");
}

}  // namespace detail

/// Sorts `elements`, keeping equal ones in their order.
template <class T, class Less = std::less<>>
void sort(const buffer<T>& elements, const Less& less = {}) {
  constexpr bool valid = !std::is_const_v<T> && detail::order_on<Less, T>;
  static_assert(valid,
                "clk::sort needs elements that are not const and have an operator<, or a lambda "
                "that is not mutable and compares two of them");
  if constexpr (valid) {
    detail::stable_sort(detail::sort_arrays<T, detail::no_values>{elements, {}}, less);
  }
}

/// Sorts `keys` as `sort` does, and moves each value with its key.
template <class Key, class Value, class Less = std::less<>>
void sort_by_key(const buffer<Key>& keys, const buffer<Value>& values, const Less& less = {}) {
  constexpr bool valid =
      !std::is_const_v<Key> && !std::is_const_v<Value> && detail::order_on<Less, Key>;
  static_assert(valid,
                "clk::sort_by_key needs keys and values that are not const, and an operator< for "
                "the keys or a lambda that is not mutable and compares two of them");
  if constexpr (valid) {
    detail::require_value_per_key("clk::sort_by_key", keys.size(), values.size());
    detail::stable_sort(detail::sort_arrays<Key, Value>{keys, values}, less);
  }
}

}  // namespace clk
