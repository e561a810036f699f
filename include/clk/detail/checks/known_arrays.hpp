// Tells the runtime of the arrays that are no argument, but that pointers may lead into.
#pragma once

#include <clk/detail/checks/containers.hpp>

namespace clk::detail::checks {

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"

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
