// How the lanes of a lockstep schedule get through each long loop.
//
// - One that all go round alike is shared as it stands.
// - If lanes sum rows of their own in it, a few go at a time, so that their additions overlap.
// - One that lanes leave at different times gets `rounds_in_lockstep`.
// - Behind a guard that differs between lanes, each long run of those that pass it shares the loop.
#pragma once

#include "ir/builder.hpp"
#include "schedule/lanes.hpp"

namespace clkc::schedule {

/// Adds the code for these to `flat`. False if lockstep would not gain.
bool plan_lockstep(ir::Builder& build, const ir::Kernel& kernel, ir::Function& flat, Lanes& lanes);

}  // namespace clkc::schedule
