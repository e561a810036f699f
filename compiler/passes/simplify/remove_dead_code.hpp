// Removes variables that nothing reads, and statements that do nothing.
#pragma once

#include "ir/nodes.hpp"

namespace clkc::passes {

/// Says whether it removed any.
bool remove_dead_code(ir::Function& function);

}  // namespace clkc::passes
