// Checks iterators, and the ranges and views that give them, against the memory behind them.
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

/// The element under all of an iterator's adaptors, or `nullptr` itself if it is not in memory.
constexpr auto source_of(const auto& at, bool is_reversed = false) {
  if constexpr (requires { []<class Element>(Element*) {}(at); }) {
    return is_reversed ? at - 1 : at;
  } else if constexpr (requires { at.base(); }) {
    using iterator = typename plain<decltype(at)>::type;
    if constexpr (!__is_final(iterator)) is_reversed ^= direction_of<iterator>::is_reversed();
    return checks::source_of(at.base(), is_reversed);
  } else {
    return nullptr;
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
    if constexpr (jumps<Iterator> || joins<Iterator>) {
      ++at;
    } else {  // a filter reads what it skips
      const auto* const before = checks::source_of(at);
      const auto* const after = checks::source_of(++at);
      if (after - before > 1) check(after - 1);
      if (before - after > 1) check(after + 1);
    }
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

template <class View>
concept has_base = requires(View view) { view.base().begin(); };

/// Whether the library reads elements to find where a view starts, goes on or ends, as it does for
/// `filter`, `drop_while` and `split`.
template <class View>
constexpr bool searches() {
  if constexpr (!has_base<View>) {
    return false;
  } else {
    return requires(View view) { view.pred(); } || !requires(View view) {
      view.begin() + (view.end() - view.begin());
    } || checks::searches<decltype(value_of<View>().base())&>();
  }
}

/// Those reads are out of sight, so all that they could reach is checked beforehand.
template <class View>
constexpr void check_searched(View& view, const place& where) {
  if constexpr (checks::searches<View&>()) {
    auto&& base = view.base();
    if constexpr (checks::searches<decltype(base)&>()) {
      checks::check_searched(base, where);
    } else if constexpr (requires { sizeof *checks::source_of(base.begin() + base.size()); }) {
      if (base.size() == 0) return;
      const auto* const first = checks::source_of(base.begin());
      const auto* const last = checks::source_of(base.begin() + (base.size() - 1));
      const auto* const low = last < first ? last : first;
      check_bytes(low, ((last < first ? first : last) - low + 1) * sizeof *low, low, where);
    }
  }
}

/// For a view that is handed to the library.
template <class Type>
constexpr decltype(auto) searched(Type&& view, place where) {
  if (are_on()) checks::check_searched(view, where);
  return handed_on<Type>(view);
}

template <class Range, class Category>
struct checked_range {
  Range whole;
  place where;

  using inner = decltype(value_of<Range&>().begin());
  using iterator = checked_iterator<inner, Category, reads_source<inner>>;

  constexpr iterator begin() {
    if (are_on()) checks::check_searched(whole, where);
    if constexpr (requires { whole.data() + whole.size(); }) {
      return {whole.begin(), whole.data(), where,
              !are_on() || are_in_range(whole.data(), whole.size() * sizeof *whole.data(), where)};
    } else {
      // A view that runs backwards starts where its memory only claims to end, so its anchor is
      // near its other end. The very start of one array could also be the end of another.
      const inner first = whole.begin();
      if constexpr (requires { first + (whole.end() - first); }) {
        const auto count = whole.end() - first;
        if (count > 1 && checks::source_of(first + 1) < checks::source_of(first))
          return {first, checks::source_of(first + (count - 2)), where};
      }
      return {first, checks::anchor_of(first), where};
    }
  }
  constexpr auto end() {
    if constexpr (requires { whole.begin() + (whole.end() - whole.begin()); }) {
      return begin() + (whole.end() - whole.begin());
    } else {
      return whole.end();
    }
  }

  /// A subscript may leave a range that is itself valid.
  constexpr iterator untrusted() {
    iterator first = begin();
    first.is_trusted = false;
    return first;
  }
  constexpr decltype(auto) operator[](auto index) { return untrusted()[index]; }
  constexpr decltype(auto) front() { return *untrusted(); }
  constexpr decltype(auto) back() {
    if constexpr (requires { end() - 1; }) {
      return untrusted()[end() - begin() - 1];
    } else {
      return whole.back();
    }
  }
};

/// For the range of a loop or of an algorithm, which a span may only claim to have, and for a view
/// before `[]`, `front` or `back`.
template <class Category = void, class Type>
constexpr decltype(auto) elements(Type&& range, place where) {
  if constexpr (
      requires {
        requires __is_same(Category, void) ||
                     requires { range.begin() + (range.end() - range.begin()); };
        requires reads_source<decltype(range.begin())>;
      } || requires { range.data() + range.size(), range.end() - range.begin(); } ||
      requires { requires joins<decltype(range.begin())>; }) {
    return checked_range<Type, Category>{static_cast<Type&&>(range), where};
  } else {
    return checks::searched(static_cast<Type&&>(range), where);
  }
}

/// An algorithm gives no iterator into a temporary.
template <class Type>
constexpr Type& named(Type&& range) {
  return static_cast<Type&>(range);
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
template <template <class...> class Pair, class First, class Second>
  requires requires(Pair<First, Second> pair) { pair.second; }
constexpr auto unchecked(Pair<First, Second> result) {
  return Pair<decltype(checks::unchecked(result.first)),
              decltype(checks::unchecked(result.second))>(checks::unchecked(result.first),
                                                          checks::unchecked(result.second));
}

template <template <class, class> class Pair, class In, class Out>
  requires requires(Pair<In, Out> pair) { pair.in, pair.out; }
constexpr auto unchecked(Pair<In, Out> result) {
  return Pair<decltype(checks::unchecked(result.in)), decltype(checks::unchecked(result.out))>{
      checks::unchecked(result.in), checks::unchecked(result.out)};
}

#pragma GCC diagnostic pop

}  // namespace clk::detail::checks
