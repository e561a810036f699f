// Keeps long chains of `else if` and `?:` from nesting deeper than drivers allow. They nest when a
// condition needs statements of its own, such as a bounds check.
#pragma once

#include "ir/module.hpp"

namespace clkc::opencl {

/// Past a depth that no reader would follow, a branch jumps over what was its `else`.
void flatten_chains(ir::Module& module);

}  // namespace clkc::opencl
