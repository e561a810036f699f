// Inlines the calls that are handed a `[&]` lambda, any struct of references to variables, or a
// reference to an integer, if they loop or index. Those variables are then plain numbers again.
#pragma once

#include "ir/builder.hpp"

namespace clkc::passes {

/// The functions must be simplified.
void open_closures(ir::Builder& build, ir::Function& item);

}  // namespace clkc::passes
