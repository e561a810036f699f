// Which bytes of its ranges a work-item is sure to touch, as formulas of its indexes and of the
// launch's numbers. A launch whose ranges overlap works them out, to see whether its items race.
#pragma once

#include <compare>
#include <cstdint>
#include <span>

namespace clk::detail::footprint {

/// Deeper loops count as the last of these.
inline constexpr int most_loops = 3;

enum class op : std::uint8_t {
  constant,      // `value`
  index,         // of the item, in dimension `value`
  extent,        // of the launch, in dimension `value`
  group_extent,  // likewise
  iteration,     // of the loop that has `value` others around it, whose last is term number `first`
  argument,      // the integer at `value` bytes into argument number `first`
  range_size,    // of argument number `first`
  add,
  subtract,
  multiply,
  divide,
  remainder,
  shift_left,
  shift_right,
  bit_and,
  bit_or,
  bit_xor,
  equal,
  less,
  select,  // `first` if term number `value` is not zero, else `second`
};

/// Its operands come before it. The result is cut to `bytes`, and extended again by its sign.
struct term {
  op operation;
  std::uint8_t bytes;
  bool is_signed;
  std::uint16_t first;
  std::uint16_t second;
  std::int64_t value;

  auto operator<=>(const term&) const = default;
};

struct touch {
  std::uint16_t argument;
  std::uint16_t condition;  // terms
  std::uint16_t offset;
  std::uint32_t bytes;
  bool writes;
  const char* name = nullptr;  // of the argument

  bool operator==(const touch&) const = default;
};

struct formulas {
  std::span<const term> terms;
  std::span<const touch> touches;
  bool has_barriers = false;  // which may order the items of a group
};

}  // namespace clk::detail::footprint
