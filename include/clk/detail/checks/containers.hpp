// Checks containers and arrays against their own size.
#pragma once

#include <clk/detail/checks/pointers.hpp>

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
  constexpr size_type copy(auto* to, size_type most, size_type offset = 0) const {
    const size_type left = offset < size() ? size() - offset : 0;
    return whole.copy(to, checks::counted(most < left ? most : left, where, to), offset);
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

#pragma GCC diagnostic pop

}  // namespace clk::detail::checks
