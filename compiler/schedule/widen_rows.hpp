// Gives GPUs a second form of each loop in which an item goes along a row of its own, as in a
// matrix-vector product. It steps up to an aligned element, loads and stores four at a time from
// there, and leaves the rest to the loop itself.
#pragma once

#include "ir/builder.hpp"
#include "ir/remarks.hpp"

namespace clkc::schedule {

/// Runs after the passes that look for a loop's counter, and before `lower_faults`.
void widen_rows(ir::Builder& build, ir::Remarks& remarks);

}  // namespace clkc::schedule
