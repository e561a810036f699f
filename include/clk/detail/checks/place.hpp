// What all of the host's checks share.
#pragma once

#include <clk/detail/tags.hpp>
#include <clk/detail/thread_context.hpp>

namespace clk::detail::checks {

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
struct plain<Type&&> : plain<Type> {};
template <class Type>
struct plain<const Type> : plain<Type> {};

/// What a forwarding reference is handed on as: a reference to an lvalue, else a value.
template <class Type>
constexpr Type handed_on(auto& value) {
  return static_cast<Type&&>(value);
}

}  // namespace clk::detail::checks
