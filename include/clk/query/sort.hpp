// Stable sorts of a buffer or a host range in place.
#pragma once

#include <clk/buffer.hpp>
#include <clk/error.hpp>
#include <clk/query/merge_sort.hpp>
#include <clk/query/numbers.hpp>
#include <clk/query/probes.hpp>
#include <clk/query/radix_sort.hpp>
#include <functional>
#include <iterator>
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
  if constexpr ((std::is_arithmetic_v<Key> || is_half<Key>) && sizeof(Key) <= 8 &&
                (upwards || downwards)) {
    detail::radix_sort(arrays, downwards);
  } else {
    check_races<pair_probe<Key, Less, bool>>();
    detail::merge_sort(arrays, less);
  }
}

inline void require_value_per_key(const char* function, std::size_t keys, std::size_t values) {
  if (keys == values) return;
  CLK_THROW(std::string(function) + " needs a value for each key, but got " + std::to_string(keys) +
            " keys and " + std::to_string(values) + " values");
}

/// A buffer itself, or a copy of a host range, which `write_back` returns to it.
template <class Range>
auto buffer_for(Range& elements) {
  if constexpr (is_buffer<std::remove_const_t<Range>>) {
    return elements;
  } else {
    using T = std::ranges::range_value_t<Range>;
    static_assert(std::ranges::forward_range<Range> &&
                      std::is_assignable_v<std::ranges::range_reference_t<Range>, const T&> &&
                      !std::is_same_v<std::ranges::range_reference_t<Range>, T>,
                  "clk::sort and clk::sort_by_key need a range whose elements they can change");
    return buffer<T>(elements);
  }
}

template <class T, class Range>
void write_back([[maybe_unused]] const buffer<T>& sorted, [[maybe_unused]] Range& elements) {
  if constexpr (!is_buffer<std::remove_const_t<Range>>) {
    auto out = std::ranges::begin(elements);
    for (const T& value : sorted.read()) *out++ = value;
  }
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

/// The same for a host range, which is copied to the device and back.
template <detail::host_range_type Range, class Less = std::less<>>
void sort(Range&& elements, const Less& less = {}) {
  const auto sorted = detail::buffer_for(elements);
  clk::sort(sorted, less);
  detail::write_back(sorted, elements);
}

template <std::ranges::input_range Keys, std::ranges::input_range Values, class Less = std::less<>>
  requires(detail::host_range_type<Keys> || detail::host_range_type<Values>)
void sort_by_key(Keys&& keys, Values&& values, const Less& less = {}) {
  const auto sorted_keys = detail::buffer_for(keys);
  const auto sorted_values = detail::buffer_for(values);
  clk::sort_by_key(sorted_keys, sorted_values, less);
  detail::write_back(sorted_keys, keys);
  detail::write_back(sorted_values, values);
}

}  // namespace clk
