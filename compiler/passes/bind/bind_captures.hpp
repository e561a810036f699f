// Follows captured objects through the code, so that a launch need only carry the parts it uses.
#pragma once

#include "ir/builder.hpp"

namespace clkc::passes {

/// Simplifies the kernel, copying each function that is handed a captured object with that object
/// built in. Then gives the kernel its arguments and its entry. Arguments are variables that every
/// function sees until `lift_globals`.
void bind_captures(ir::Builder& build, ir::Kernel& kernel);

}  // namespace clkc::passes
