// The last step of `add_lockstep`: a loop over the lanes around each stretch of their own code.
#pragma once

#include "ir/builder.hpp"
#include "schedule/lockstep_lanes.hpp"

namespace clkc::schedule {

/// Replaces the last parameter by the first lane's index and the number of lanes. False if the
/// lanes' variables cannot be kept.
bool write_lockstep(ir::Builder& build, ir::Function& flat, const Lanes& lanes);

}  // namespace clkc::schedule
