// Adds bounds checks to accesses through pointers and iterators.
//
// A pointer may lead anywhere until it is used: read or written through, or bound to a reference.
// There it is checked against its extent, the range or array variable that it came from. The
// points-to analysis names that, so pointers stay plain pointers. A function is copied for each set
// of extents, and gets a parameter for each array of its callers that it checks against.
#pragma once

#include "ir/builder.hpp"

namespace clkc::passes {

/// Sets the kernel's `reaches`. Captures must be bound, and calls must still be statements.
void check_pointers(ir::Builder& build, ir::Kernel& kernel);

}  // namespace clkc::passes
