// Finds the loops that drivers need to be told about:
//
// - Small loops of constant length are unrolled. PoCL does not do so by itself, and cannot
//   vectorise across work-items while such a loop is in the way.
// - A floating-point sum of run-time length may not be vectorised, so CPUs unroll it a little.
#pragma once

#include "ir/module.hpp"

namespace clkc::schedule {

/// Runs before `hoist_loop_checks`, which parts loops from their counters' declarations.
void mark_loops(ir::Module& module);
void mark_loops_of(ir::Function& function);

/// Intel's runtime would reorder a float that a loop carries, so such a loop is kept from vectors.
void keep_float_order(ir::Module& module);

}  // namespace clkc::schedule
