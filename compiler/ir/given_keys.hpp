// The keys of `LaunchShape::given` that are more than an offset or a position.
#pragma once

#include <cstdint>

namespace clkc::ir {

/// Where the offsets start in an object that the reference or the argument at `key` leads to.
constexpr std::int64_t key_behind(std::int64_t key) {
  return static_cast<std::int64_t>((static_cast<std::uint64_t>(key) + 1) << 20 & INT64_MAX);
}

// The program's own dimensions, in a placed launch (see clk/detail/index_space.hpp).
constexpr std::int64_t first_key(std::int64_t dimension) { return -1 - 2 * dimension; }
constexpr std::int64_t extent_key(std::int64_t dimension) { return -2 - 2 * dimension; }

}  // namespace clkc::ir
