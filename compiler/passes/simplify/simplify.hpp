// Folds away what C++'s abstractions and the front end's temporaries leave behind.
#pragma once

#include "ir/builder.hpp"

namespace clkc::passes {

/// Simplifies the function and, first, any callee that has not been yet. Sets their effects.
/// Every call must be a statement of its own, and stays one.
void simplify(ir::Builder& build, ir::Function& function);

/// Puts calls back into expressions where the order makes no difference. Nothing can be inlined
/// afterwards.
void nest_calls(ir::Builder& build);

}  // namespace clkc::passes
