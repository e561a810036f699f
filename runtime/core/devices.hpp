#pragma once

#include "core/lane.hpp"

namespace clk::detail {

/// Where work for `queue` goes, or with null, work for this thread's current device. That is the
/// host once exit has begun, since drivers crash when global destructors call them.
lane& current_lane(lane* queue = nullptr);

}  // namespace clk::detail
