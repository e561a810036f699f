// Finds the kernels that are element-wise, and in them the ranges of which each work-item touches
// just one element. The runtime fuses consecutive launches that meet only at such elements.
#pragma once

#include "ir/kernel.hpp"

namespace clkc::passes {

/// Sets `own_elements` and `own_numbers`, if the kernel has no long loop and writes nothing else.
/// Loops must be marked, and captured variables must not be lifted yet.
void find_own_elements(ir::Kernel& kernel);

}  // namespace clkc::passes
