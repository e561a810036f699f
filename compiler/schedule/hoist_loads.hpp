// For lockstep: takes out of a loop the loads that stay put, and out of its branches those that all
// items share. A driver's vectors would gather the former each time, and branch round the latter.
#pragma once

#include "ir/builder.hpp"

namespace clkc::schedule {

/// The items differ in their last index.
void hoist_loads(ir::Builder& build, const ir::Kernel& kernel, ir::Function& flat);

}  // namespace clkc::schedule
