// Finds the ranges of which each work-item sets one whole element, and reads none. A launch need
// not upload what they held, and a CPU can store them past its cache.
#pragma once

#include "ir/kernel.hpp"

namespace clkc::passes {

/// Sets `outputs` and `output_numbers`. Captured variables must not be lifted yet.
void find_outputs(ir::Kernel& kernel);

}  // namespace clkc::passes
