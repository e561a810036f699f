// Checks pointers against the memory that clkc found them to come from.
#pragma once

#include <clk/detail/checks/place.hpp>

namespace clk::detail::checks {

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"

/// Memory in which a site's last access was right, and its next probably is.
struct passed_extent {
  static constexpr unsigned count = 16;  // which sites share by their numbers

  unsigned long long site;
  size_type first;
  size_type bytes;

  [[nodiscard]] bool holds(const volatile void* address, size_type size) const {
    const size_type offset = reinterpret_cast<size_type>(address) - first;
    return offset < bytes && size <= bytes - offset;
  }
};

[[gnu::tls_model("initial-exec")]] extern constinit thread_local passed_extent* passed_extents;

void check_bytes_anew(const volatile void* first, size_type bytes, const volatile void* anchor,
                      place where);

/// Ends the work-item unless the bytes are in range. `anchor` is where the pointer was before the
/// arithmetic in sight, or null.
inline void check_bytes(const volatile void* first, size_type bytes, const volatile void* anchor,
                        const place& where) {
  const passed_extent& last = passed_extents[where.site % passed_extent::count];
  if (last.site != where.site || !last.holds(first, bytes) ||
      (anchor != nullptr && !last.holds(anchor, 0)))
    check_bytes_anew(first, bytes, anchor, where);
}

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
  constexpr bool is_plain =
      !has_members<typename plain<Type>::type> && requires { sizeof *pointer; };
  if constexpr (is_plain || requires { sizeof *pointer.base(); }) checks::element(*pointer, where);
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

/// The same for a count of characters.
constexpr size_type counted(size_type count, place where, const auto*... pointers) {
  (checks::bytes(count * sizeof *pointers, where, pointers), ...);
  return count;
}

/// For a string that a library reads up to its zero.
template <class Type>
constexpr decltype(auto) terminated(Type&& first, place where) {
  if constexpr (requires { static_cast<const volatile void*>(first), *first == 0; }) {
    for (size_type i = 0; are_on(); ++i) {
      check_bytes(first + i, sizeof *first, first, where);
      if (first[i] == 0) break;
    }
  }
  return handed_on<Type>(first);
}

#pragma GCC diagnostic pop

}  // namespace clk::detail::checks
