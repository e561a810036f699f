#pragma once

#include "core/lane.hpp"

namespace clk::detail {

/// Where work for `queue` goes, or with null, work for this thread's current device. That is the
/// host once exit has begun, since drivers crash when global destructors call them.
lane& current_lane(lane* queue = nullptr);

/// Sets what `clk::use` sets, and gives what it was: null if this thread has not chosen.
device_properties* exchange_thread_choice(device_properties* chosen);

}  // namespace clk::detail
