// How a launch's indexes map onto a device's work-items.
#pragma once

#include <algorithm>
#include <array>
#include <clk/detail/launch.hpp>
#include <cstddef>
#include <cstdint>

#include "opencl/device.hpp"
#include "opencl/program.hpp"
#include "support/arithmetic.hpp"
#include "support/box.hpp"

namespace clk::detail::opencl {

/// The arrays are indexed by the user's dimensions, of which 0 is the slowest.
struct geometry {
  std::array<std::uint64_t, 3> group{1, 1, 1};
  /// The indexes that one group covers.
  std::array<std::uint64_t, 3> per_group{1, 1, 1};
  /// The most indexes that one enqueue may cover.
  std::array<std::uint64_t, 3> per_enqueue{UINT64_MAX, UINT64_MAX, UINT64_MAX};
  /// The groups that share each tile. They lie along the fastest dimension.
  std::uint64_t parts = 1;

  [[nodiscard]] std::uint64_t tiles_in(const box& indexes) const {
    std::uint64_t tiles = 1;
    for (int d = 0; d < 3; ++d) tiles *= divide_up(indexes.length(d), per_group[d]);
    return tiles;
  }
};

/// Element counts of a launch's ranges.
struct range_lengths {
  std::uint64_t longest = 0;
  std::uint64_t longest_read = 0;

  void add(std::uint64_t count, access how) {
    longest = std::max(longest, count);
    if (how == access::read || how == access::read_write)
      longest_read = std::max(longest_read, count);
  }
};

/// The ranges of which each item sets one element.
struct output_layout {
  std::uint32_t count = 0;
  own_element first{};               // of the first of them
  std::uint64_t bytes_per_item = 0;  // of all together
  bool are_exact = true;             // each one's `own_element` holds, and not just modulo 2^32
};

/// What decides how a launch is shared out.
struct workload {
  const device& target;
  const kernel_traits& traits;
  const launch_shape& shape;
  range_lengths lengths;

  [[nodiscard]] std::uint64_t index_count() const { return box{.end = shape.extent}.volume(); }
};

/// Where the runtime chooses the size of a GPU's groups, it is at most this.
inline constexpr std::size_t gpu_group_size = 256;

/// Whether every size and index, also those that rounding up adds, fits in 31 bits.
bool has_narrow_indexes(const workload& work);

/// `scheduled` is null for one index in each work-item.
geometry choose_geometry(const workload& work, const box& part, const schedule* scheduled,
                         std::size_t max_group_size);

}  // namespace clk::detail::opencl
