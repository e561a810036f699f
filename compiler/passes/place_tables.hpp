// Moves large tables out of the constant space, of which a device may have only 64 KiB.
#pragma once

#include "ir/module.hpp"

namespace clkc::passes {

/// A table that moves is in the global space from then on, and `lift_globals` makes it an argument.
void place_tables(ir::Module& module);

}  // namespace clkc::passes
