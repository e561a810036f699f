// Makes host loops over `buffer[i]` as fast as those over a vector.
//
// Each subscript checks its index, and whether a device has had the elements since. No host
// compiler moves those tests out of a loop, or vectorises with them in it. So a nest of loops that
// only computes gets a copy without them, which runs if intervals show its indexes to be in range.
// Otherwise the loop runs as it was written, and fails where it would have.
#pragma once

#include "frontend/context.hpp"
#include "stubs/rewriter.hpp"

namespace clkc::stubs {

/// Call it after all other edits, since it leaves alone the loops that have any. Gives whether it
/// made one.
bool version_host_loops(const frontend::Context& context, Rewriter& rewriter);

}  // namespace clkc::stubs
