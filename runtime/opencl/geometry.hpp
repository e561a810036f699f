// How a launch's indexes map onto a device's work-items.
#pragma once

#include <algorithm>
#include <array>
#include <clk/detail/launch.hpp>
#include <cstddef>
#include <cstdint>

#include "opencl/device.hpp"
#include "opencl/program.hpp"
#include "support/box.hpp"

namespace clk::detail::opencl {

/// The arrays are indexed by the user's dimensions, of which 0 is the slowest.
struct geometry {
  std::array<std::uint64_t, 3> group{1, 1, 1};
  std::array<std::uint64_t, 3> per_item{1, 1, 1};
  /// The most indexes that one enqueue may cover.
  std::array<std::uint64_t, 3> per_enqueue{UINT64_MAX, UINT64_MAX, UINT64_MAX};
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
  proof proved;
};

/// The fastest shape if groups can have `max_group_size` items.
item_shape choose_item_shape(const workload& work, std::size_t max_group_size);

/// Whether every size and index, also those that rounding up adds, fits in 31 bits.
bool has_narrow_indexes(const workload& work);

/// Whether the outputs are better stored past the cache.
bool suits_streams(const workload& work, const output_layout& outputs);

geometry choose_geometry(const workload& work, const box& part, item_shape items,
                         std::size_t max_group_size);

}  // namespace clk::detail::opencl
