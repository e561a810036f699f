// Checks iterators against the memory behind them.
#pragma once

#include <clk/detail/checks/pointers.hpp>

namespace clk::detail::checks {

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"

/// Tells a `std::reverse_iterator` by the protected member that the standard gives it.
template <class Iterator>
struct direction_of : Iterator {
  template <class Self = direction_of>
  static constexpr bool is_reversed() {
    return requires(Self self) { self.current; };
  }
};

template <class Iterator>
constexpr bool runs_backwards() {
  if constexpr (requires(Iterator at) { at.base(); }) {
    using base = typename plain<decltype(value_of<Iterator>().base())>::type;
    if constexpr (__is_final(Iterator)) {
      return checks::runs_backwards<base>();
    } else {
      return checks::runs_backwards<base>() != direction_of<Iterator>::is_reversed();
    }
  } else {
    return false;
  }
}

constexpr auto innermost(const auto& at) {
  if constexpr (requires { at.base(); }) {
    return checks::innermost(at.base());
  } else if constexpr (requires { []<class Element>(Element*) {}(at); }) {
    return at;
  } else {
    return nullptr;
  }
}

/// The element under all of an iterator's adaptors, or `nullptr` itself if it is not in memory.
template <class Iterator>
constexpr auto source_of(const Iterator& at) {
  if constexpr (checks::runs_backwards<Iterator>() && requires { checks::innermost(at) - 1; }) {
    return checks::innermost(at) - 1;
  } else {
    return checks::innermost(at);
  }
}

template <class Iterator>
concept gives_object = requires(Iterator at) { __builtin_addressof(*at), sizeof *at; };

/// The pieces that `views::split` and the like give may be empty, and so start at the end.
template <class Iterator>
concept reads_source = requires(Iterator at) { sizeof *checks::source_of(at); } &&
                       (gives_object<Iterator> || !requires(Iterator at) { (*at).begin(); });

template <class Iterator>
concept jumps = requires(Iterator at) { at + (at - at); };

/// An iterator of `views::join`, which keeps to itself the iterators that it is made of.
template <class Iterator>
concept joins = !jumps<Iterator> && !reads_source<Iterator> && gives_object<Iterator> &&
                requires { typename plain<Iterator>::type::iterator_concept; };

template <class Iterator, class Category>
struct category_of {
  using type = Category;
};
template <joins Iterator, class Category>
struct category_of<Iterator, Category> {
  using type = typename Iterator::iterator_concept;
};

/// With `BySource` it checks what a view reads, which need not be what it gives.
template <class Iterator, class Category, bool BySource = !gives_object<Iterator>>
struct checked_iterator {
  using iterator_category = typename category_of<Iterator, Category>::type;
  using reference = decltype(*value_of<Iterator&>());
  using value_type = typename plain<reference>::type;
  using pointer = decltype(__builtin_addressof(value_of<reference&>()));
  using difference_type = decltype(value_of<char*>() - value_of<char*>());

  Iterator at = {};
  const volatile void* anchor = nullptr;
  place where = {};
  bool is_trusted = false;

  constexpr void check(const volatile auto* element) const {
    if (are_on() && !is_trusted) check_bytes(element, sizeof *element, anchor, where);
  }
  constexpr reference operator*() const {
    if constexpr (BySource) {
      check(checks::source_of(at));
      return *at;
    } else {
      reference element = *at;
      check(__builtin_addressof(element));
      return element;
    }
  }
  constexpr pointer operator->() const { return __builtin_addressof(**this); }
  constexpr reference operator[](difference_type offset) const { return *(*this + offset); }

  template <class Sentinel>
    requires(!__is_same(Sentinel, checked_iterator)) && requires(Sentinel end) { at == end; }
  constexpr bool operator==(const Sentinel& end) const {
    // The end of `views::take_while` tests an element.
    if constexpr (
        reads_source<Iterator> && requires { at == end.base(); } && !requires { at.count(); } &&
        !__is_same(Sentinel, Iterator)) {
      if (!(at == end.base())) check(checks::source_of(at));
    }
    return at == end;
  }

  constexpr checked_iterator& operator+=(difference_type offset) {
    at += offset;
    return *this;
  }
  constexpr checked_iterator& operator++() {
    ++at;
    return *this;
  }
  constexpr checked_iterator& operator-=(difference_type offset) { return *this += -offset; }
  constexpr checked_iterator& operator--() {
    --at;
    return *this;
  }
  constexpr checked_iterator operator++(int) {
    const checked_iterator before = *this;
    return ++*this, before;
  }
  constexpr checked_iterator operator--(int) {
    const checked_iterator before = *this;
    return --*this, before;
  }

  using self = checked_iterator;
  friend constexpr self operator+(self it, difference_type offset) { return it += offset; }
  friend constexpr self operator+(difference_type offset, self it) { return it += offset; }
  friend constexpr self operator-(self it, difference_type offset) { return it -= offset; }
  friend constexpr difference_type operator-(const self& a, const self& b)
    requires jumps<Iterator>
  {
    return a.at - b.at;
  }
  friend constexpr bool operator==(const self& a, const self& b) { return a.at == b.at; }
  friend constexpr bool operator<(const self& a, const self& b) { return a.at < b.at; }
  friend constexpr bool operator>(const self& a, const self& b) { return b < a; }
  friend constexpr bool operator<=(const self& a, const self& b) { return !(b < a); }
  friend constexpr bool operator>=(const self& a, const self& b) { return !(a < b); }
};

/// Of a reversed iterator, it is the position after the element.
constexpr const volatile void* anchor_of(const auto& at) {
  if constexpr (requires { static_cast<const volatile void*>(at); }) {
    return at;
  } else if constexpr (requires { at.base(); }) {
    return checks::anchor_of(at.base());
  } else {
    return nullptr;
  }
}

/// `Category` is the standard's tag, if the iterator goes to an algorithm.
template <class Category = void, class Type>
constexpr decltype(auto) iterator(Type&& at, place where) {
  if constexpr (__is_same(Category, void) && requires { at._M_singular(), at.base(); }) {
    return checks::iterator(at.base(), where);  // libstdc++'s debug mode would abort
  } else if constexpr (requires {
                         requires jumps<decltype(at + 0)>;
                         requires gives_object<decltype(at + 0)> || reads_source<decltype(at + 0)>;
                       }) {
    return checked_iterator<decltype(at + 0), Category>{at + 0, checks::anchor_of(at + 0), where};
  } else if constexpr (joins<Type> && requires { [](auto) {}(at); }) {
    return checked_iterator<typename plain<Type>::type, Category>{at, nullptr, where};
  } else {
    return handed_on<Type>(at);
  }
}

/// An algorithm's result, with the iterators that it was given.
template <class Type>
constexpr Type unchecked(Type result) {
  return result;
}
template <class Iterator, class Category, bool BySource>
constexpr Iterator unchecked(checked_iterator<Iterator, Category, BySource> result) {
  return result.at;
}

template <class Type>
inline constexpr bool is_checked = false;
template <class Iterator, class Category, bool BySource>
inline constexpr bool is_checked<checked_iterator<Iterator, Category, BySource>> = true;

template <class Type>
using unchecked_type = decltype(checks::unchecked(value_of<Type>()));

template <class Result, bool HasThree, class Given>
constexpr Result unchecked_parts(Given& given) {
  if constexpr (HasThree) {
    auto&& [a, b, c] = given;
    return {checks::unchecked(a), checks::unchecked(b), checks::unchecked(c)};
  } else {
    auto&& [a, b] = given;
    return {checks::unchecked(a), checks::unchecked(static_cast<decltype(b)&&>(b))};
  }
}

/// A pair, or one of the results of `std::ranges`.
template <template <class...> class Result, class... Part>
  requires(is_checked<Part> || ...)
constexpr auto unchecked(Result<Part...> result) {
  return checks::unchecked_parts<Result<unchecked_type<Part>...>, sizeof...(Part) == 3>(result);
}
template <template <class, class, auto> class Subrange, class Iterator, auto Kind>
  requires is_checked<Iterator>
constexpr auto unchecked(Subrange<Iterator, Iterator, Kind> result) {
  using plain_iterator = unchecked_type<Iterator>;
  return checks::unchecked_parts<Subrange<plain_iterator, plain_iterator, Kind>, false>(result);
}

#pragma GCC diagnostic pop

}  // namespace clk::detail::checks
