// How a launch's indexes map onto a device's work-items.
#pragma once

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

/// The fastest shape for a launch on a device whose groups can have `max_group_size` items.
item_shape choose_item_shape(const device& target, const kernel_traits& traits,
                             const launch_shape& shape, std::size_t max_group_size);

/// Whether every index, also those that rounding up adds, fits in 31 bits.
bool has_narrow_indexes(const launch_shape& shape);

geometry choose_geometry(const device& target, const kernel_traits& traits,
                         const launch_shape& shape, const box& part, item_shape items,
                         std::size_t max_group_size);

}  // namespace clk::detail::opencl
