// Finds kernels that go across the rows of their data, as a transposition does. They run faster in
// narrow tiles. It is only a guess, on which no result depends.
#pragma once

#include "ir/kernel.hpp"

namespace clkc::schedule {

/// Sets `crosses_rows`.
void find_crossings(ir::Kernel& kernel);

}  // namespace clkc::schedule
