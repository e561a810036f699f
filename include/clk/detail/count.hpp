#pragma once

#include <cstdint>
#include <type_traits>

namespace clk::detail {

/// Any integer, or an enumerator that converts to one.
template <class T>
concept integer = std::is_integral_v<T> || (std::is_enum_v<T> && std::is_convertible_v<T, long>);

[[noreturn]] void throw_negative_size(std::int64_t size);
[[noreturn]] void throw_size_beyond_64_bits();
[[noreturn]] void throw_end_beyond_64_bits();
[[noreturn]] void throw_backward_range(std::int64_t first, std::int64_t last);

/// An element of a list of sizes without ranges. Every integer converts to it with no constructor,
/// so overload resolution prefers such a list to one of ranges.
__extension__ using listed_size = __int128;

/// A size given as any integer type. A negative one is an error.
struct dim {
  template <integer Size>
  dim(Size size) : value(static_cast<std::uint64_t>(size)) {
    if constexpr (std::is_signed_v<decltype(+size)>) {
      if (+size < 0) throw_negative_size(static_cast<std::int64_t>(size));
    }
    if constexpr (sizeof(Size) > sizeof(value)) {
      if (size > UINT64_MAX) throw_size_beyond_64_bits();
    }
  }

  std::uint64_t value;
};

/// In strict ISO mode `__int128` is no `integer`.
inline dim listed(listed_size size) {
  if (size < 0) throw_negative_size(static_cast<std::int64_t>(size));
  if (size > UINT64_MAX) throw_size_beyond_64_bits();
  return static_cast<std::uint64_t>(size);
}

}  // namespace clk::detail
