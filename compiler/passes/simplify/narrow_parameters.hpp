// Drops unused parameters, and passes small objects by value where a reference is only read.
// Callers then need no temporaries, and the function needs no copy per address space.
#pragma once

#include "ir/builder.hpp"

namespace clkc::passes {

/// Moves the body of a simplified function to a new one, which it returns, and leaves a forwarder
/// for callers to inline. Gives null if the parameters are already right.
ir::Function* narrow_parameters(ir::Builder& build, ir::Function& function);

}  // namespace clkc::passes
