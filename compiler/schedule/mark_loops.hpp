// Finds the loops that drivers and launches need to be told about:
//
// - Small loops of constant length are unrolled. PoCL does not do so by itself, and cannot
//   vectorise across work-items while such a loop is in the way.
// - A floating-point sum of run-time length may not be vectorised, so CPUs unroll it a little.
// - One that may carry a float from round to round is kept from vectors on Intel's runtime.
// - A loop along a row whose ends are read from memory makes its kernel one that `walks_rows`.
#pragma once

#include "ir/module.hpp"

namespace clkc::schedule {

/// Whether a loop's body updates a float that lasts from round to round.
bool sums_floats(const ir::Block& body);

/// Runs before `hoist_loop_checks`, which parts loops from their counters' declarations.
void mark_loops(ir::Module& module);

}  // namespace clkc::schedule
