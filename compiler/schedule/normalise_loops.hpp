// Gives the loops of a flat item one form: `for (k = first; k < limit; ++k)` over an integer that
// nothing outside uses. Pointers, count-downs, strides and further induction variables become
// formulas of that counter. A loop that all items run equally often gets the same ends for all.
#pragma once

#include "ir/builder.hpp"

namespace clkc::schedule {

/// Says whether a loop that starts past its `!=` limit no longer runs into a failing check.
bool normalise_loops(ir::Builder& build, const ir::Kernel& kernel, ir::Function& flat);

}  // namespace clkc::schedule
