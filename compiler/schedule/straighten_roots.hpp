// NVIDIA's correctly rounded square root hides a branch, past which nothing overlaps. The prelude
// has a longer one without. This picks that for each root that is sure to be computed: a driver
// would also run it where it is seldom wanted, to save the user's own branch.
#pragma once

#include "ir/builder.hpp"

namespace clkc::schedule {

/// Runs before `lower_faults`, whose early returns are never taken.
void straighten_roots(ir::Builder& build);

}  // namespace clkc::schedule
