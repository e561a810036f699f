// Reads constants out of tables, and moves a load through a choice of pointers into its arms, so
// that the two need not share an address space.
#pragma once

#include "ir/builder.hpp"

namespace clkc::passes {

/// Says whether it folded any.
bool fold_loads(ir::Builder& build, ir::Function& function);

}  // namespace clkc::passes
