// Reports what a library does that no device can, if it is still there once the kernel is
// simplified. Eigen, for one, guards its use of the heap with sizes that are constants only after
// inlining.
#pragma once

#include "ir/kernel.hpp"

namespace clkc::passes {

void check_refusals(const ir::Kernel& kernel);

}  // namespace clkc::passes
