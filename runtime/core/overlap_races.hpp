// Refuses a launch whose ranges overlap so that two work-items race.
//
// It searches all items by boxes. If that takes too long, it works out what some items touch, and
// solves for another item that touches the same bytes. Each answer is confirmed by the kernel's own
// formulas, so it never invents a race.
#pragma once

#include <clk/detail/launch.hpp>

#include "support/kernel_info.hpp"

namespace clk::detail {

void refuse_overlap_races(const launch_request& request, const kernel_info& kernel);

}  // namespace clk::detail
