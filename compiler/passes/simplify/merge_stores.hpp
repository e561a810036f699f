// Joins a declaration with the stores that follow it: `T v; v.x = a; v.y = b;` is `T v = {a, b};`.
#pragma once

#include "ir/builder.hpp"

namespace clkc::passes {

/// Each stored value goes to a temporary in its old position, so nothing is reordered. Says whether
/// it merged anything.
bool merge_stores(ir::Builder& build, ir::Function& function);

}  // namespace clkc::passes
