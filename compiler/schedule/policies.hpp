// Which schedules a kernel gets on CPUs and on GPUs, best first. A launch takes the first whose
// needs and limits it meets.
#pragma once

#include "ir/builder.hpp"
#include "ir/remarks.hpp"

namespace clkc::schedule {

/// Runs after `prove_bounds` and `mark_loops`.
void add_schedules(ir::Builder& build, ir::Kernel& kernel, ir::Remarks& remarks);

/// Adds the last, which serves any launch. It runs before `lower_faults`.
void add_plain_schedule(ir::Builder& build, ir::Kernel& kernel, ir::Remarks& remarks);

}  // namespace clkc::schedule
