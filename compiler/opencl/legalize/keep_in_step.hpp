// PoCL makes vectors of a group's items only between barriers, so it runs a loop without one for
// one item at a time. A loop that all items run equally often therefore gets a barrier, on PoCL
// alone.
#pragma once

#include "ir/builder.hpp"

namespace clkc::opencl {

/// Comes before `lower_faults`, which must not let an item leave such a loop.
void keep_in_step(ir::Builder& build, ir::Kernel& kernel);

}  // namespace clkc::opencl
