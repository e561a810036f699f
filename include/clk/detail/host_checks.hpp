// The bounds checks that clkc inserts into the user's own code, for the host device. They do
// nothing outside a kernel. Each takes any type, since it stands in every instance of a template.
//
// This comes before the user's first line, so it includes nothing of the standard library.
#pragma once

#include <clk/detail/tags.hpp>
#include <clk/detail/thread_context.hpp>

namespace clk {
template <class Type>
class buffer;
template <class Type>
class local_buffer;
}  // namespace clk

namespace clk::detail::checks {

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"

struct place {
  const char* file;
  int line;
  unsigned long long site = 0;  // names a pointer's use in `kernel_desc::pointer_sites`
  bool unwinds = failures_unwind;
};

[[gnu::always_inline]] constexpr bool are_on() {
  return !__builtin_is_constant_evaluated() && current_host_context() == host_context::kernel;
}

template <class Type>
Type&& value_of();

template <class Type>
struct plain {
  using type = Type;
};
template <class Type>
struct plain<Type&> : plain<Type> {};
template <class Type>
struct plain<const Type> : plain<Type> {};

/// What a forwarding reference is handed on as: a reference to an lvalue, else a value.
template <class Type>
constexpr Type handed_on(auto& value) {
  return static_cast<Type&&>(value);
}

template <class Index>
struct leading_index {
  Index index;

  template <class Array>
  constexpr decltype(auto) operator[](Array&& array) const {
    return static_cast<Array&&>(array)[index];
  }
};

/// Goes around the `k` of `k[p]`. In another instance of a template, that may be the array.
template <class Type>
  requires requires(Type index) { static_cast<char*>(nullptr) + index; }
constexpr leading_index<Type> index_first(Type index) {
  return {index};
}
template <class Type>
  requires(!requires(Type index) { static_cast<char*>(nullptr) + index; })
constexpr Type&& index_first(Type&& array) {
  return static_cast<Type&&>(array);
}

// Containers and arrays, against their own size.

template <class Type>
concept container = requires(Type& range) {
  range.data() + range.size();
  range.rbegin();
  range.front();
};

/// A pointer into an array that is in sight, until it is followed.
template <class Checked>
struct position {
  Checked array;
  long offset = 0;

  [[nodiscard]] constexpr position data() const { return *this; }
  [[nodiscard]] constexpr position begin() const { return *this; }
  constexpr position operator+(long step) const { return {array, offset + step}; }
  constexpr position operator-(long step) const { return {array, offset - step}; }
  constexpr auto& operator[](long step) const { return array[offset + step]; }
  constexpr auto& operator*() const { return array[offset]; }
  constexpr auto* operator->() const { return __builtin_addressof(**this); }
};

template <class Container>
struct checked_container {
  Container&& whole;
  place where;

  [[nodiscard]] constexpr size_type size() const {
    if constexpr (requires { whole.size(); }) {
      return whole.size();
    } else {
      return sizeof(whole) / sizeof(whole[0]);
    }
  }

  constexpr void check(size_type index, size_type size, bool is_signed = false) const {
    if (are_on() && index >= size) throw_bad_index(index, is_signed, size, where.file, where.line);
  }

  /// As a device does, it names the first element that is missing.
  constexpr void check_part(size_type offset, size_type count) const {
    if (offset != size()) check(offset, size(), true);
    if (count == 0) return;
    check(count - 1, size(), true);
    check(offset + count - 1, size());
  }

  template <bool MayBeEnd = false, class Index>
  [[nodiscard]] constexpr decltype(auto) at_index(Index index) const {
    constexpr bool is_terminated = requires { whole.c_str(); };
    constexpr bool is_signed = requires { requires Index(-1) < Index(1); };
    if (!MayBeEnd || static_cast<size_type>(index) != size())
      check(index, size() + (is_terminated ? 1 : 0), is_signed);
    return static_cast<Container&&>(whole)[index];
  }
  constexpr decltype(auto) operator[](auto index) const { return at_index(index); }
  constexpr const checked_container* operator->() const { return this; }

  [[nodiscard]] constexpr decltype(auto) front() const {
    check(0, size());
    return whole.front();
  }
  [[nodiscard]] constexpr decltype(auto) back() const {
    check(size() - 1, size());
    return whole.back();
  }

  [[nodiscard]] constexpr auto subspan(size_type offset, size_type count = -1) const {
    check_part(offset, count == size_type(-1) ? 0 : count);
    return whole.subspan(offset, count);
  }
  [[nodiscard]] constexpr auto first(size_type count) const {
    check_part(0, count);
    return whole.first(count);
  }
  [[nodiscard]] constexpr auto last(size_type count) const {
    check_part(0, count);
    return whole.last(count);
  }
  template <size_type Offset, size_type Count = size_type(-1)>
  [[nodiscard]] constexpr auto subspan() const {
    check_part(Offset, Count == size_type(-1) ? 0 : Count);
    return whole.template subspan<Offset, Count>();
  }
  template <size_type Count>
  [[nodiscard]] constexpr auto first() const {
    check_part(0, Count);
    return whole.template first<Count>();
  }
  template <size_type Count>
  [[nodiscard]] constexpr auto last() const {
    check_part(0, Count);
    return whole.template last<Count>();
  }
  constexpr void remove_prefix(size_type count) const {
    check_part(0, count);
    whole.remove_prefix(count);
  }
  constexpr void remove_suffix(size_type count) const {
    check_part(0, count);
    whole.remove_suffix(count);
  }
};

template <class Type>
concept has_size = container<Type> || requires(Type& bits) {
  bits.get_allocator(), bits.front();
} || requires(Type& array) { []<class Element, size_type Size>(Element(&)[Size]) {}(array); };

template <class Type>
constexpr decltype(auto) sized(Type&& whole, place where) {
  if constexpr (has_size<Type>) {
    return checked_container<Type>{static_cast<Type&&>(whole), where};
  } else {
    return handed_on<Type>(whole);
  }
}

/// The same for a plain or smart pointer before `->`.
template <class Type>
constexpr decltype(auto) sized_behind(Type&& pointer, place where) {
  if constexpr (requires { requires has_size<decltype(*pointer)>; }) {
    return checks::sized(*pointer, where);
  } else {
    return handed_on<Type>(pointer);
  }
}

/// For an array at the start of pointer arithmetic, or before its `data()` or `begin()`.
template <class Type>
constexpr decltype(auto) walked(Type&& whole, place where) {
  if constexpr (has_size<Type>) {
    return position<checked_container<Type&>>{{whole, where}};
  } else {
    return handed_on<Type>(whole);
  }
}

/// The same for `&array[index]`, which may be the array's end.
template <class Container>
struct container_with_end : checked_container<Container> {
  constexpr decltype(auto) operator[](auto index) const {
    return this->template at_index<true>(index);
  }
};

template <class Type>
void is_clk_buffer(const buffer<Type>&);
template <class Type>
void is_clk_buffer(const local_buffer<Type>&);

/// In a kernel a pointer into a buffer may lead anywhere until it is used.
template <class Buffer>
struct buffer_with_end {
  const Buffer& whole;
  place where;

  auto& operator[](auto index) const {
    const auto at = static_cast<size_type>(index);
    if (current_host_context() == host_context::ordinary_code && at > whole.size()) {
      constexpr bool is_signed = requires { requires decltype(index)(-1) < decltype(index)(1); };
      throw_bad_index(at, is_signed, whole.size(), where.file, where.line);
    }
    return whole.data()[at];
  }
};

template <class Type>
constexpr decltype(auto) sized_with_end(Type&& whole, place where) {
  if constexpr (has_size<Type>) {
    return container_with_end<Type>{{static_cast<Type&&>(whole), where}};
  } else if constexpr (requires { is_clk_buffer(whole); }) {
    return buffer_with_end<typename plain<Type>::type>{whole, where};
  } else {
    return handed_on<Type>(whole);
  }
}

// Pointers and iterators, against the memory that clkc found them to come from.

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

/// For a string that a library reads to its end.
template <class Type>
constexpr decltype(auto) terminated(Type&& text, place where) {
  if constexpr (requires { []<class Letter>(Letter*) {}(text); }) {
    for (const auto* at = text; are_on(); ++at) {
      check_bytes(at, sizeof *at, text, where);
      if (*at == 0) break;
    }
  }
  return handed_on<Type>(text);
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

/// Makes an array known for the rest of what this thread runs of the launch.
void remember(const volatile void* first, size_type bytes, size_type element_bytes,
              unsigned long long key = 0);

template <class Type>
constexpr size_type element_size(const Type& array) {
  if constexpr (!has_size<const Type&> || requires { array.capacity(); }) {
    return sizeof array;
  } else {
    return checks::element_size(array[0]);
  }
}

/// Goes around the name of an array or struct with static storage, and around a string literal.
template <class Type>
constexpr Type& table(Type& array, unsigned long long key) {
  if constexpr (requires { sizeof array; }) {
    if (are_on()) remember(__builtin_addressof(array), sizeof array, element_size(array), key);
  }
  return array;
}

void remember_member(const volatile void* first, size_type bytes, size_type element_bytes,
                     unsigned long long key);

/// Goes around an array that is a member of a struct.
template <class Type>
constexpr Type&& member(Type&& array, unsigned long long key) {
  if constexpr (has_size<Type&>) {
    if (are_on())
      remember_member(__builtin_addressof(array), sizeof array, element_size(array), key);
  }
  return static_cast<Type&&>(array);
}

/// Makes a kernel's local array or struct known for as long as it lives.
struct known_array {
  const volatile void* first;
  size_type bytes;
  size_type element_bytes;
  known_array* next = nullptr;
  bool is_listed = false;

  template <class Array>
  constexpr explicit known_array(const Array& array)
      : first(__builtin_addressof(array)), bytes(sizeof array), element_bytes(element_size(array)) {
    if (are_on()) list();
  }
  known_array(const known_array&) = delete;
  constexpr ~known_array() {
    if (is_listed) unlist();
  }

  void list() noexcept;
  void unlist() noexcept;
};

#pragma GCC diagnostic pop

}  // namespace clk::detail::checks
