// Iterators as kernels take them.
//
// `sequence(i)` gives something to dereference, not the element: a program's own counting iterator
// may give a reference to its member, which lasts only as long as it does.
#pragma once

#include <clk/stdpar/transform_views.hpp>
#include <clk/stdpar/venue.hpp>
#include <cstddef>
#include <functional>
#include <iterator>
#include <memory>
#include <ranges>
#include <type_traits>
#include <vector>

namespace boost::iterators {
struct random_access_traversal_tag;
}

namespace clk::detail::stdpar {

/// In strict mode, a 64-bit iota's traits are those of an output iterator, whose values are void.
template <class It>
using value_of = typename std::conditional_t<
    std::indirectly_readable<It> && std::is_void_v<typename std::iterator_traits<It>::value_type>,
    std::indirectly_readable_traits<It>, std::iterator_traits<It>>::value_type;

/// Views meet the concept without the tag, and older iterators have the tag without the concept.
/// Those of Boost that give values, not references, have a tag of their own.
template <class It, class Category = typename std::iterator_traits<It>::iterator_category>
concept random_access =
    std::random_access_iterator<It> ||
    std::derived_from<Category, std::random_access_iterator_tag> ||
    std::is_convertible_v<Category*, boost::iterators::random_access_traversal_tag*>;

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

/// How many indexes a sequence or a step has memory for, as far as the host can tell.
template <class... Sequence>
std::size_t room_in([[maybe_unused]] const Sequence&... sequences) {
  std::size_t least = SIZE_MAX;
#ifndef __CLKC__
  const auto limit = [&](const auto& each) {
    if constexpr (requires { each.room(); }) least = std::min(least, each.room());
  };
  (limit(sequences), ...);
#endif
  return least;
}

/// Contiguous elements. The host checks their bounds, so that the queries' kernels need not.
template <class Element>
struct pointed {
  Element* base;  // clkc leaves this word out of the names of captures

  Element* operator()(std::size_t i) const { return base + static_cast<std::ptrdiff_t>(i); }
  [[nodiscard]] std::size_t room() const { return extent_around(base).after / sizeof(Element); }
  [[nodiscard]] std::size_t room_before() const {
    return extent_around(base).before / sizeof(Element);
  }
};

/// Any other iterator. clkc knows by this name to check it as it does the user's pointers.
template <class It>
struct checked_iterator {
  It base;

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

/// The elements before index `end`, from the last.
template <class Sequence>
struct reversed {
  Sequence base;
  std::size_t end;

  auto operator()(std::size_t i) const { return base(end - 1 - i); }
  [[nodiscard]] std::size_t room() const
    requires requires(Sequence each) { each.room_before(); }
  {
    return end != 0 ? std::min(end, base.room()) : base.room_before();
  }
};

template <class Sequence>
reversed<Sequence> backwards(Sequence sequence, std::size_t end) {
  return {std::move(sequence), end};
}

template <class Position>
struct moved_position {
  using value_type = std::remove_cvref_t<decltype(*std::declval<Position>())>;

  Position base;

  decltype(auto) operator*() const { return std::ranges::iter_move(base); }
};

template <class Sequence>
struct moved {
  Sequence base;

  auto operator()(std::size_t i) const { return moved_position<decltype(base(i))>{base(i)}; }
  [[nodiscard]] std::size_t room() const { return stdpar::room_in(base); }
};

template <class Sequence>
moved<Sequence> moving(Sequence sequence) {
  return {std::move(sequence)};
}

/// The standard does not ask for a const `operator()`. clkc sees whether one changes its object.
template <class Function>
Function& callable(const Function& function) {
  return const_cast<Function&>(function);
}

template <class Function, class Position>
struct mapped_position {
  using value_type =
      std::remove_cvref_t<std::invoke_result_t<Function&, decltype(*std::declval<Position>())>>;

  const Function& function;
  Position base;

  decltype(auto) operator*() const { return std::invoke(stdpar::callable(function), *base); }
};

template <class Function, class Sequence>
struct mapped {
  Function function;
  Sequence base;

  auto operator()(std::size_t i) const {
    return mapped_position<Function, decltype(base(i))>{function, base(i)};
  }
  [[nodiscard]] std::size_t room() const { return stdpar::room_in(base); }
};

template <class It, template <class> class Adaptor>
inline constexpr bool is_adapted = false;
template <class It, template <class> class Adaptor>
inline constexpr bool is_adapted<Adaptor<It>, Adaptor> = true;

template <class Reference>
concept is_copied = std::is_copy_constructible_v<std::remove_cvref_t<Reference>>;

/// The sequence that starts at `first`. An iota's own iterator would count in 128 bits.
template <class It>
auto from(It first) {
  if constexpr (std::contiguous_iterator<It>) {
    return pointed<std::remove_reference_t<std::iter_reference_t<It>>>{std::to_address(first)};
  } else if constexpr (iota_iterator<It>) {
    return counted<value_of<It>>{*first};
  } else if constexpr (is_adapted<It, std::reverse_iterator>) {
    return stdpar::backwards(stdpar::from(first.base()), 0);
  } else if constexpr (is_adapted<It, std::move_iterator>) {
    return stdpar::moving(stdpar::from(first.base()));
  } else if constexpr (requires {
                         { stdpar::function_of(first) } -> is_copied;
                       }) {
    using function = std::remove_cvref_t<decltype(stdpar::function_of(first))>;
    return mapped<function, decltype(stdpar::from(first.base()))>{stdpar::function_of(first),
                                                                  stdpar::from(first.base())};
  } else {
    return checked_iterator<It>{first};
  }
}

}  // namespace clk::detail::stdpar
