// Keeps in a variable what an item would store and load again, as in `c[i] += ...` in a loop. The
// launch's ranges must be distinct.
#pragma once

#include "ir/builder.hpp"

namespace clkc::schedule {

void promote_stores(ir::Builder& build, const ir::Kernel& kernel, ir::Function& flat);

}  // namespace clkc::schedule
