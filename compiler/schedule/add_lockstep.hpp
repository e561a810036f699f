// Gives a kernel a second form for CPUs, which runs a row of work-items in lockstep.
//
// A driver vectorises only innermost loops, and may not reorder a floating-point sum. So where all
// items go round a loop alike, as over the bodies of an N-body step, the loop is run once, and each
// stretch of the items' own code becomes an inner loop over "lanes". Variables that live from one
// stretch to the next get an array for each of their numbers.
//
// lockstep_plan.hpp says what is done about loops that the items do not all go round alike.
//
// The lockstep form has no checks, so it is only for launches that have proved them all.
#pragma once

#include "ir/builder.hpp"
#include "ir/remarks.hpp"

namespace clkc::schedule {

/// Runs after `prove_bounds` and `mark_loops`, and before `lower_faults`.
void add_lockstep(ir::Builder& build, ir::Kernel& kernel, ir::Remarks& remarks);

}  // namespace clkc::schedule
