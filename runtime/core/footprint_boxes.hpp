// Works out a footprint's formulas for a whole box of points at once.
//
// A term's value is a linear form of the axes, plus an interval for what is not linear. Where that
// is not exact, it says how to split the box so that it may be.
#pragma once

#include <array>
#include <clk/detail/footprint.hpp>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace clk::detail::footprint {

inline constexpr int item_axes = 3;
inline constexpr int axes = item_axes + most_loops;

/// An item's indexes, then an iteration for each depth of loops. Any past a loop's end means its
/// last.
using point = std::array<std::int64_t, axes>;

/// The result of a term with two operands, and any number as a term of its type holds it.
std::int64_t operate(const term& term, std::int64_t a, std::int64_t b);
std::int64_t cut(const term& term, std::int64_t value);

struct progression {
  std::int64_t first = 0;
  std::int64_t count = 1;
  std::int64_t step = 1;
};

using box = std::array<progression, axes>;

/// Into the first `at` steps of the axis and the rest, or else by their remainders.
struct split {
  int axis = 0;
  std::int64_t at = 0;
  std::int64_t modulus = 0;
};

std::vector<box> parts_of(const box& whole, split how);

struct estimate {
  std::array<__int128, axes> strides{};  // for each step of the box
  __int128 low = 0;                      // of the rest
  __int128 high = 0;
  std::optional<split> cure = {};  // if `low` is not `high`

  /// The least and the greatest value.
  [[nodiscard]] std::pair<__int128, __int128> range(const box& over) const;

  /// Halves the axis along which it changes most. Nothing if it does not change.
  [[nodiscard]] std::optional<split> widest(const box& over) const;
};

/// Where an access is made over a box.
struct touch_estimate {
  box over;
  estimate offset = {};
  bool is_possible = true;
  std::optional<split> cure = {};  // if its condition or its offset is not exact
  std::array<bool, axes> matters = {};
};

/// `values` are those of the terms at any one point.
touch_estimate estimate_touch(std::span<const term> terms, std::span<const std::int64_t> values,
                              const touch& access, const box& over);

}  // namespace clk::detail::footprint
