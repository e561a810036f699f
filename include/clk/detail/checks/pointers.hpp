// Checks pointers and iterators against the memory that clkc found them to come from.
#pragma once

#include <clk/detail/checks/place.hpp>

namespace clk::detail::checks {

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"

/// Ends the work-item unless the bytes are in range. `anchor` is where the pointer was before the
/// arithmetic in sight, or null.
void check_bytes(const volatile void* first, size_type bytes, const volatile void* anchor,
                 const place& where);

/// Whether `check_bytes` would pass.
bool are_in_range(const volatile void* first, size_type bytes, const place& where);

template <class Type>
constexpr decltype(auto) element(Type&& object, place where) {
  if constexpr (__is_same(Type, Type&) && requires { sizeof object; }) {
    if (are_on()) check_bytes(__builtin_addressof(object), sizeof object, nullptr, where);
  }
  return handed_on<Type>(object);
}

template <class Type>
constexpr decltype(auto) pointee(Type&& pointer, place where) {
  if constexpr (!has_members<typename plain<Type>::type> && requires { sizeof *pointer; })
    checks::element(*pointer, where);
  return handed_on<Type>(pointer);
}

/// For a plain or smart pointer that is about to be followed.
template <class Type>
constexpr Type&& non_null(Type&& pointer, const char* location, const char* message) {
  if constexpr (
      requires { []<class Object>(Object* const&) {}(pointer); } ||
      requires { pointer.operator->() == pointer.get(); }) {
    if (!pointer && are_on()) end_work_item_if_in_kernel(location, message);
  }
  return static_cast<Type&&>(pointer);
}

/// For a view that a library is about to walk: a string view, or a map or a part of an
/// Eigen matrix, whose corners bound it.
template <class Type>
constexpr decltype(auto) whole(Type&& view, place where) {
  if constexpr (requires { view.data() + view.innerStride() + view.outerStride(); }) {
    if (are_on() && view.size() > 0) {
      const auto* first = view.data();
      check_bytes(first, sizeof *first, nullptr, where);
      check_bytes(first + (view.innerSize() - 1) * view.innerStride() +
                      (view.outerSize() - 1) * view.outerStride(),
                  sizeof *first, first, where);
    }
  } else if constexpr (requires { view.substr(0).remove_prefix(0); }) {
    if (are_on() && !view.empty())
      check_bytes(view.data(), view.size() * sizeof *view.data(), view.data(), where);
  }
  return handed_on<Type>(view);
}

/// For a pointer from which a library reads `count` elements.
template <class Type>
constexpr decltype(auto) several(Type&& first, size_type count, place where) {
  if constexpr (requires { static_cast<const volatile void*>(first), sizeof *first; }) {
    if (are_on()) check_bytes(first, count * sizeof *first, first, where);
  }
  return handed_on<Type>(first);
}

/// For the last argument of `memcpy` and the like.
constexpr size_type bytes(size_type count, place where, const auto*... pointers) {
  if (are_on() && count != 0) (check_bytes(pointers, count, pointers, where), ...);
  return count;
}

template <class Iterator>
concept steps_through_memory = requires(Iterator at) {
  at + (at - at);
  __builtin_addressof(*at);
  sizeof *at;
};

template <class Iterator, class Category>
struct checked_iterator {
  using iterator_category = Category;
  using reference = decltype(*value_of<Iterator&>());
  using pointer = decltype(__builtin_addressof(value_of<reference>()));
  using difference_type = decltype(value_of<Iterator>() - value_of<Iterator>());
  using value_type = typename plain<reference>::type;

  Iterator at = {};
  const volatile void* anchor = nullptr;
  place where = {};
  bool is_trusted = false;

  constexpr reference operator*() const {
    if (are_on() && !is_trusted) check_bytes(__builtin_addressof(*at), sizeof *at, anchor, where);
    return *at;
  }
  constexpr pointer operator->() const { return __builtin_addressof(**this); }
  constexpr reference operator[](difference_type offset) const { return *(*this + offset); }

  constexpr checked_iterator& operator+=(difference_type offset) {
    at += offset;
    return *this;
  }
  constexpr checked_iterator& operator-=(difference_type offset) { return *this += -offset; }
  constexpr checked_iterator& operator++() { return *this += 1; }
  constexpr checked_iterator& operator--() { return *this -= 1; }
  constexpr checked_iterator operator++(int) { return ++*this - 1; }
  constexpr checked_iterator operator--(int) { return --*this + 1; }

  using self = checked_iterator;
  friend constexpr self operator+(self it, difference_type offset) { return it += offset; }
  friend constexpr self operator+(difference_type offset, self it) { return it += offset; }
  friend constexpr self operator-(self it, difference_type offset) { return it -= offset; }
  friend constexpr difference_type operator-(const self& a, const self& b) { return a.at - b.at; }
  friend constexpr bool operator==(const self& a, const self& b) { return a.at == b.at; }
  friend constexpr bool operator<(const self& a, const self& b) { return a.at < b.at; }
  friend constexpr bool operator>(const self& a, const self& b) { return b < a; }
  friend constexpr bool operator<=(const self& a, const self& b) { return !(b < a); }
  friend constexpr bool operator>=(const self& a, const self& b) { return !(a < b); }
};

constexpr const volatile void* anchor_of(const auto& at) {
  if constexpr (requires { static_cast<const volatile void*>(at); }) {
    return at;
  } else if constexpr (requires { static_cast<const volatile void*>(at.base()); }) {
    return at.base();
  } else {
    return nullptr;
  }
}

/// `Category` is the standard's tag, if the iterator goes to an algorithm.
template <class Category = void, class Type>
constexpr decltype(auto) iterator(Type&& at, place where) {
  if constexpr (__is_same(Category, void) && requires { at._M_singular(), at.base(); }) {
    return checks::iterator(at.base(), where);  // libstdc++'s debug mode would abort
  } else if constexpr (requires { requires steps_through_memory<decltype(at + 0)>; }) {
    return checked_iterator<decltype(at + 0), Category>{at + 0, anchor_of(at + 0), where};
  } else {
    return handed_on<Type>(at);
  }
}

/// What is under all of an iterator's adaptors.
constexpr auto innermost(const auto& at) {
  if constexpr (requires { at.base(); }) {
    return checks::innermost(at.base());
  } else {
    return at;
  }
}

template <class View>
struct checked_view {
  View&& whole;
  place where;

  /// It lies between two positions, whichever way they run.
  [[nodiscard]] constexpr auto source_of(long index) const {
    const auto own = checks::innermost(whole.begin() + index);
    const auto next = checks::innermost(whole.begin() + (index + 1));
    return next < own ? own - 1 : own;
  }

  constexpr decltype(auto) operator[](auto index) const {
    if (are_on()) check_bytes(source_of(index), sizeof *source_of(0), source_of(0), where);
    return static_cast<View&&>(whole)[index];
  }
};

/// For a view of `std::ranges` before `[]`, which may read its source and give another value.
template <class Type>
constexpr decltype(auto) viewed(Type&& view, place where) {
  if constexpr (requires {
                  static_cast<const volatile void*>(checks::innermost(view.begin() + 1));
                }) {
    return checked_view<Type>{static_cast<Type&&>(view), where};
  } else {
    return handed_on<Type>(view);
  }
}

template <class Range, class Category>
struct checked_range {
  Range whole;
  place where;

  using iterator = checked_iterator<decltype(value_of<Range&>().begin()), Category>;

  constexpr iterator begin() {
    return {whole.begin(), whole.data(), where,
            !are_on() || are_in_range(whole.data(), whole.size() * sizeof *whole.data(), where)};
  }
  constexpr iterator end() { return begin() + (whole.end() - whole.begin()); }
};

/// For the range of a loop or of an algorithm, which a span may only claim to have.
template <class Category = void, class Type>
constexpr decltype(auto) elements(Type&& range, place where) {
  if constexpr (requires { range.data() + range.size(), range.end() - range.begin(); }) {
    return checked_range<Type, Category>{static_cast<Type&&>(range), where};
  } else {
    return handed_on<Type>(range);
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
template <class Iterator, class Category>
constexpr Iterator unchecked(checked_iterator<Iterator, Category> result) {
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
