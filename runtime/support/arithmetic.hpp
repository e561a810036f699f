#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace clk::detail {

constexpr std::uint64_t divide_up(std::uint64_t value, std::uint64_t divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

constexpr std::uint64_t next_multiple(std::uint64_t value, std::uint64_t step) {
  return divide_up(value, step) * step;
}

/// Rounds up by at most an eighth, so that allocations of similar sizes can stand in for each
/// other.
constexpr std::size_t size_class(std::size_t bytes) {
  return next_multiple(bytes, std::max<std::size_t>(std::bit_floor(bytes) / 8, 256));
}

}  // namespace clk::detail
