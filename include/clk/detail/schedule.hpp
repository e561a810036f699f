// How a kernel's OpenCL C can share out a launch's indexes, and when each way pays. clkc writes a
// table of these for each kernel, and a launch takes the first that suits it. With none, each
// work-item takes one index.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace clk::detail {

/// One of the integers that a launch is given.
struct given_size {
  std::uint16_t argument = 0;
  std::uint16_t offset = 0;  // in the argument's bytes
  std::uint8_t bytes = 0;    // 0 for the number of a range's elements
  bool is_signed = false;

  friend bool operator==(const given_size&, const given_size&) = default;
};

/// Holds if a number that the launch knows is in `[least, most]`.
struct size_limit {
  enum class of : std::uint8_t {
    nothing,
    extent,          // in dimension `first`
    items_per_unit,  // the launch's indexes for each compute unit
    reads_per_item,  // the elements of the longest range that is read, for each index
    size,            // number `first` of the kernel's sizes
    product,         // of sizes `first` and `second`
    difference,      // likewise
  };

  of what = of::nothing;
  std::uint8_t first = 0;
  std::uint8_t second = 0;
  bool is_required = false;  // or else the schedule is right without it, and only slower
  std::int32_t least = INT32_MIN;
  std::int32_t most = INT32_MAX;
};

/// A constant, plus perhaps one of the kernel's sizes.
struct row_length {
  static constexpr std::uint64_t shortest = 32;         // that pays, for the fastest dimension
  static constexpr std::uint64_t shortest_on_cpus = 8;  // which save the divisions at least

  std::int32_t constant = 0;
  std::uint8_t size = 0;    // counting from 1
  bool is_of_loop = false;  // in the item, so it multiplies the launch's indexes

  [[nodiscard]] constexpr bool is_set() const { return constant != 0 || size != 0; }
};

/// How a launch's work-items stand to a schedule's `tile`.
enum class grid : std::uint8_t {
  items,     // each takes one tile
  groups,    // each group of `group_size` takes one tile
  chunks,    // each takes a run of tiles, and is a group of its own
  resident,  // a compute unit gets `depth` groups of `group_size`, which stride over the indexes
  split,     // several groups share a tile, and each keeps `depth` partial results for each index
};

/// What a schedule takes for granted.
namespace needs {
inline constexpr std::uint8_t proof = 1;            // of all checks that a launch can prove
inline constexpr std::uint8_t distinct_ranges = 2;  // what is written overlaps no other range
inline constexpr std::uint8_t narrow_indexes = 4;   // all sizes fit in 31 bits
inline constexpr std::uint8_t large_outputs = 8;    // they are stored past the cache
inline constexpr std::uint8_t fixed_sizes = 16;     // a build with the sizes as constants
}  // namespace needs

struct schedule {
  char name[24] = {};
  std::uint8_t code = 0;  // its part of the OpenCL C, which several tile sizes may share
  bool is_for_cpus = false;
  grid layout = grid::items;
  std::uint8_t needs = 0;
  std::array<std::uint16_t, 3> tile{1, 1, 1};  // dimension 0 is the slowest
  std::uint16_t group_size = 1;
  std::uint16_t depth = 1;  // iterations that are staged at once, unless `layout` says otherwise
  std::uint32_t local_bytes = 0;
  std::uint32_t private_bytes = 0;  // beyond those of one item
  std::uint8_t passes = 1;          // each is an enqueue
  bool reorders_floats = false;     // so its results are its own
  /// If it takes a launch's one index as two or three, or the item's loops as indexes: the lengths
  /// of those faster ones. The tile and the limits are then about all dimensions.
  std::array<row_length, 2> rows{};
  std::array<size_limit, 6> limits{};

  [[nodiscard]] int added_dimensions() const {
    return int{rows[0].is_set()} + int{rows[1].is_set()};
  }
};

struct schedule_table {
  static constexpr std::size_t most_fixed = 8;

  std::span<const schedule> schedules;
  std::span<const given_size> sizes;
  std::uint8_t fixed = 0;  // how many of the first sizes `needs::fixed_sizes` is about
};

}  // namespace clk::detail
