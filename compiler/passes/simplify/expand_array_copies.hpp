// C cannot copy an array, so each copy becomes a loop or a list of elements.
#pragma once

#include "ir/builder.hpp"

namespace clkc::passes {

/// Afterwards an array is a value only in the initialiser of a declaration or inside a struct's.
void expand_array_copies(ir::Builder& build);
void expand_array_copies(ir::Builder& build, ir::Function& function);

}  // namespace clkc::passes
