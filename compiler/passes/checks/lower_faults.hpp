// Turns bounds checks, asserts and throws into code that records the first failure.
//
// Without barriers, a failed item returns through all its callers. With barriers it must keep in
// step with its group, so it runs on: a bad load gives zero, its stores are skipped from then on,
// and loops that depend on memory stop. A loop that `is_tried_first` runs on in the same way to its
// own end, and then runs again to find the failure.
#pragma once

#include "ir/builder.hpp"

namespace clkc::passes {

/// Fills in the module's fault sites. Spaces must be inferred, and `lift_globals` must follow.
void lower_faults(ir::Builder& build);

}  // namespace clkc::passes
