// Checks an index that rises with a loop's counter once, at both ends, before the loop. This is for
// bounds that only the device knows, such as a sparse row's, which the launch cannot prove.
// Where checks remain, the loop is marked to be tried first: with one exit, a GPU overlaps the
// loads of several iterations.
#pragma once

#include "ir/builder.hpp"

namespace clkc::passes {

/// Runs between `prove_bounds` and `lower_faults`. It only touches loops that store nothing and
/// have no other way out, where failing early makes no difference.
void hoist_loop_checks(ir::Builder& build);

}  // namespace clkc::passes
