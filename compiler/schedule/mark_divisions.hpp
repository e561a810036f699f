// Finds the integer divisions whose divisor is the same for a whole launch, such as `i / width`.
// CPUs have no vector form of them, so the prelude multiplies by a reciprocal there.
#pragma once

#include "ir/builder.hpp"

namespace clkc::schedule {

/// Runs after the passes that read indexes, and before `lift_globals`.
void mark_divisions(ir::Builder& build);

}  // namespace clkc::schedule
