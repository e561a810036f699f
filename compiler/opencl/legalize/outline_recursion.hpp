// Keeps a driver from inlining code into each of the copies that stand for a recursion's depths,
// which would take it minutes. The same goes for the lookups in a library's long walks.
#pragma once

#include "ir/builder.hpp"

namespace clkc::opencl {

/// Marks the larger functions that those copies call as they are marked, and gives all of them the
/// prelude's lookups as calls.
void outline_recursion(ir::Builder& build);

}  // namespace clkc::opencl
