// Iterators as kernels take them.
//
// `sequence(i)` gives something to dereference, not the element: a program's own counting iterator
// may give a reference to its member, which lasts only as long as it does.
#pragma once

#include <cstddef>
#include <iterator>
#include <memory>
#include <ranges>
#include <type_traits>
#include <vector>

namespace clk::detail::stdpar {

template <class It>
using value_of = typename std::iterator_traits<It>::value_type;

/// Views meet the concept without the tag, and older iterators have the tag without the concept.
template <class It>
concept random_access = std::random_access_iterator<It> ||
                        std::derived_from<typename std::iterator_traits<It>::iterator_category,
                                          std::random_access_iterator_tag>;

template <class It>
concept writes_bits = std::is_same_v<std::iter_reference_t<It>, std::vector<bool>::reference>;

template <class It>
std::size_t length(It first, It last) {
  return static_cast<std::size_t>(last - first);
}

/// For the algorithms that take a count, which may be negative.
template <class Size>
std::size_t length(Size count) {
  return count > 0 ? static_cast<std::size_t>(count) : 0;
}

template <class It>
It after(It first, std::size_t count) {
  return first + static_cast<typename std::iterator_traits<It>::difference_type>(count);
}

template <class It>
struct iterated {
  It base;  // clkc leaves this word out of the names of captures

  It operator()(std::size_t i) const { return stdpar::after(base, i); }
};

template <class Integer>
struct counted {
  Integer first;

  counted operator()(std::size_t i) const {
    return {static_cast<Integer>(static_cast<std::size_t>(first) + i)};
  }
  Integer operator*() const { return first; }
};

template <class It, class Integer = value_of<It>>
concept iota_iterator =
    std::is_integral_v<Integer> && !std::is_same_v<Integer, bool> && sizeof(Integer) <= 8 &&
    (std::is_same_v<It, std::ranges::iterator_t<std::ranges::iota_view<Integer>>> ||
     std::is_same_v<It, std::ranges::iterator_t<std::ranges::iota_view<Integer, Integer>>>);

/// The sequence that starts at `first`. An iota's own iterator would count in 128 bits.
template <class It>
auto from(It first) {
  if constexpr (std::contiguous_iterator<It>) {
    return iterated<std::remove_reference_t<std::iter_reference_t<It>>*>{std::to_address(first)};
  } else if constexpr (iota_iterator<It>) {
    return counted<value_of<It>>{*first};
  } else {
    return iterated<It>{first};
  }
}

template <class Sequence>
struct reversed {
  Sequence base;
  std::size_t size;

  auto operator()(std::size_t i) const { return base(size - 1 - i); }
};

template <class Sequence>
reversed<Sequence> backwards(Sequence sequence, std::size_t size) {
  return {sequence, size};
}

template <class Sequence>
struct moved {
  Sequence base;

  auto operator()(std::size_t i) const { return std::make_move_iterator(base(i)); }
};

template <class Sequence>
moved<Sequence> moving(Sequence sequence) {
  return {std::move(sequence)};
}

}  // namespace clk::detail::stdpar
