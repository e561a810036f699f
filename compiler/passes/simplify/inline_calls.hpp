// Inlines accessors and a library's small change, and keeps the functions that a reader expects.
#pragma once

#include "ir/builder.hpp"

namespace clkc::passes {

/// Callees must be simplified. Says whether it inlined anything.
bool inline_calls(ir::Builder& build, ir::Function& function);

/// Makes the user's lambda or named kernel the body of `item`, which so far only calls it.
void absorb_kernel_body(ir::Builder& build, ir::Function& item);

}  // namespace clkc::passes
