// In a kernel with barriers, PoCL (3.1) takes a variable to be the same for all items of a group if
// all stores to it by name are, and overlooks those through a pointer that was kept in memory. So
// each variable whose address is taken gets a use that makes PoCL give up on it, and that does
// nothing on other drivers. It also takes some loops for uniform that are not, so those are marked.
#pragma once

#include "ir/builder.hpp"

namespace clkc::opencl {

/// Comes after all passes that add or remove variables.
void keep_private(ir::Builder& build);

}  // namespace clkc::opencl
