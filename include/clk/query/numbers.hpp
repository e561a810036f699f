// Kinds of numbers, the same for every compiler.
#pragma once

#include <type_traits>

namespace clk::detail {

/// `_Float16`, which some compilers cannot name and only some count as floating-point.
template <class T>
inline constexpr bool is_half = sizeof(T) == 2 && !std::is_integral_v<T> && !std::is_enum_v<T> &&
                                !std::is_class_v<T> && !std::is_union_v<T> && !std::is_array_v<T>;

}  // namespace clk::detail
