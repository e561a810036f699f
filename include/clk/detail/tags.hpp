// What clkc inserts into the user's own code. It comes before the user's first line, so it includes
// nothing.
#pragma once

namespace clk::detail {

/// A lambda or a local class, by its place in the source and the templates around it.
template <unsigned long long Id, class... Arguments>
struct site {};

template <class...>
struct types {};
template <auto...>
struct values {};
template <template <class...> class...>
struct templates {};

/// Gives a lambda a type that can be named, and keeps its layout. `Front` has the types of any
/// captures that were moved to the front, because g++ has no usable name for them.
template <class Site, class Lambda, class Front>
struct closure : Lambda {};

template <class Site, class Front = types<>, class Lambda>
constexpr closure<Site, Lambda, Front> tag(Lambda&& lambda) {
  return {static_cast<Lambda&&>(lambda)};
}

// The type of an init-capture, in `decltype`.
template <class Type>
Type by_copy(Type);
template <class Type>
Type& by_reference(Type&);

/// The result of the member `clk_site`, which a class gets if it has no name that works everywhere.
template <class This, class Site>
struct marker {};

/// Lets the end of the file name a local class, once that has instantiated `names_local`.
template <unsigned long long Id>
struct local_name {
#ifndef __clang__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wnon-template-friend"
#endif
  friend auto pointer_to_local(local_name);
#ifndef __clang__
#pragma GCC diagnostic pop
#endif
};
template <unsigned long long Id, class Local>
struct names_local {
  friend auto pointer_to_local(local_name<Id>) { return static_cast<Local*>(nullptr); }
};

template <class Operand>
concept has_members = __is_class(Operand) || __is_union(Operand);

/// Goes around an operand, so that g++ evaluates it in its turn.
template <class Operand>
  requires(!has_members<Operand>)
[[gnu::always_inline]] constexpr Operand in_turn(Operand operand) {
  return operand;
}

// For the instances of a template in which the operator is overloaded.
template <has_members Operand>
constexpr Operand& in_turn(Operand& operand) {
  return operand;
}
template <has_members Operand>
constexpr Operand in_turn(Operand&& operand) {
  return static_cast<Operand&&>(operand);
}

/// Comes before a noreturn call. On the host device it makes that a `clk::error`.
void end_work_item_if_in_kernel(const char* location, const char* message) noexcept;

/// The generated functions that read captures. Classes on the way to a lambda befriend it.
struct stubs;

}  // namespace clk::detail
