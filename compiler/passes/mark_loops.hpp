// Asks the driver to unroll small innermost loops of constant length. PoCL does not by itself, and
// cannot vectorise across work-items while such a loop is in the way.
#pragma once

#include "ir/module.hpp"

namespace clkc::passes {

void mark_short_loops(ir::Module& module);

}  // namespace clkc::passes
