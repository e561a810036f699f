#pragma once

#include <cstdint>
#include <type_traits>

namespace clk::detail {

/// Any integer, or an enumerator that converts to one.
template <class T>
concept integer = std::is_integral_v<T> || (std::is_enum_v<T> && std::is_convertible_v<T, long>);

[[noreturn]] void throw_negative_size(std::int64_t size);
[[noreturn]] void throw_size_beyond_64_bits();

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

}  // namespace clk::detail
