// The algorithms of <memory>. An exception ends the program, so none has anything to undo.
#pragma once

#include <clk/stdpar/elementwise.hpp>
#include <new>

namespace clk::detail::stdpar {

template <class Target>
void* room_of(Target& target) {
  return const_cast<void*>(static_cast<const volatile void*>(std::addressof(target)));
}

/// From one element, or by value-initialisation.
struct constructs {
  template <class Target, class... Element>
  void operator()(Target& target, Element&&... element) const {
    ::new (stdpar::room_of(target)) Target(std::forward<Element>(element)...);
  }
};

template <class Value>
struct constructs_from {
  constant<Value> value;

  void operator()(auto& target) const { constructs{}(target, value()); }
};

struct constructs_by_default {
  template <class Target>
  void operator()(Target& target) const {
    ::new (stdpar::room_of(target)) Target;
  }
};

struct destroys {
  void operator()(auto& target) const { std::destroy_at(std::addressof(target)); }
};

/// The policy for work that there may be none of.
template <bool IsTrivial>
auto unless_trivial(const auto& policy) {
  if constexpr (IsTrivial) {
    return __pstl::execution::seq;
  } else {
    return policy;
  }
}

}  // namespace clk::detail::stdpar

namespace std {

template <class Policy, class In, class Size, class Out>
__par::result<Policy, Out> uninitialized_copy_n(Policy&&, In first, Size count, Out out) {
  if constexpr (__par::parallel<Policy, In, Out>()) {
    const size_t size = __par::length(count);
    if (__par::try_each(size,
                        __par::zip(__par::constructs{}, __par::from(out), __par::from(first))))
      return __par::after(out, size);
  }
  return std::uninitialized_copy_n(first, count, out);
}

template <class Policy, class In, class Out>
__par::result<Policy, Out> uninitialized_copy(Policy&& policy, In first, In last, Out out) {
  if constexpr (__par::parallel<Policy, In, Out>()) {
    return std::uninitialized_copy_n(policy, first, __par::length(first, last), out);
  } else {
    return std::uninitialized_copy(first, last, out);
  }
}

template <class Policy, class In, class Size, class Out>
__par::result<Policy, Out> uninitialized_move_n(Policy&& policy, In first, Size count, Out out) {
  return std::uninitialized_copy_n(policy, std::make_move_iterator(first), count, out);
}

template <class Policy, class In, class Out>
__par::result<Policy, Out> uninitialized_move(Policy&& policy, In first, In last, Out out) {
  return std::uninitialized_copy(policy, std::make_move_iterator(first),
                                 std::make_move_iterator(last), out);
}

template <class Policy, class It, class Value>
__par::result<Policy> uninitialized_fill(Policy&& policy, It first, It last, const Value& value) {
  std::for_each(policy, first, last, __par::constructs_from<Value>{__par::constant<Value>(value)});
}

template <class Policy, class It, class Size, class Value>
__par::result<Policy, It> uninitialized_fill_n(Policy&& policy, It first, Size count,
                                               const Value& value) {
  return std::for_each_n(policy, first, count,
                         __par::constructs_from<Value>{__par::constant<Value>(value)});
}

template <class Policy, class It>
__par::result<Policy> uninitialized_value_construct(Policy&& policy, It first, It last) {
  std::for_each(policy, first, last, __par::constructs{});
}

template <class Policy, class It, class Size>
__par::result<Policy, It> uninitialized_value_construct_n(Policy&& policy, It first, Size count) {
  return std::for_each_n(policy, first, count, __par::constructs{});
}

template <class Policy, class It>
__par::result<Policy> uninitialized_default_construct(Policy&& policy, It first, It last) {
  constexpr bool is_trivial = is_trivially_default_constructible_v<__par::value_of<It>>;
  std::for_each(__par::unless_trivial<is_trivial>(policy), first, last,
                __par::constructs_by_default{});
}

template <class Policy, class It, class Size>
__par::result<Policy, It> uninitialized_default_construct_n(Policy&& policy, It first, Size count) {
  constexpr bool is_trivial = is_trivially_default_constructible_v<__par::value_of<It>>;
  return std::for_each_n(__par::unless_trivial<is_trivial>(policy), first, count,
                         __par::constructs_by_default{});
}

template <class Policy, class It>
__par::result<Policy> destroy(Policy&& policy, It first, It last) {
  constexpr bool is_trivial = is_trivially_destructible_v<__par::value_of<It>>;
  std::for_each(__par::unless_trivial<is_trivial>(policy), first, last, __par::destroys{});
}

template <class Policy, class It, class Size>
__par::result<Policy, It> destroy_n(Policy&& policy, It first, Size count) {
  constexpr bool is_trivial = is_trivially_destructible_v<__par::value_of<It>>;
  return std::for_each_n(__par::unless_trivial<is_trivial>(policy), first, count,
                         __par::destroys{});
}

}  // namespace std
