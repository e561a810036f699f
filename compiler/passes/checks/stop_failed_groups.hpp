// Lets a group leave a loop with barriers once one of its items has failed.
//
// A failed item runs on with zeroes for its bad loads, so a loop that waits for data might never
// end. Its items cannot leave one by one either, so they vote in each round. Loops that count need
// no vote, and neither does a launch that has proved that nothing fails.
#pragma once

#include "ir/builder.hpp"

namespace clkc::passes {

/// Comes between `lower_faults` and `lift_globals`.
void stop_failed_groups(ir::Builder& build);

}  // namespace clkc::passes
