// In a kernel with barriers, PoCL (3.1) works out what the items of a group share, and errs in two
// ways. It overlooks stores through a pointer that was kept in memory, so each variable whose
// address is taken gets a use that makes PoCL give up on it. And it takes all items to reach a
// block if one shared test leads there, as in `shared || own`, so each kernel opens with a branch
// that it cannot follow. Neither does anything on other drivers.
#pragma once

#include "ir/builder.hpp"

namespace clkc::opencl {

/// Comes after all passes that add or remove variables.
void keep_private(ir::Builder& build);

}  // namespace clkc::opencl
