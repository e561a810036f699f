// Gives a counting loop one form however it is written: the counter on the left of the test, and
// the steps of all its induction variables in the loop's own. Later passes then need to know only
// that form.
#pragma once

#include "ir/builder.hpp"

namespace clkc::passes {

/// Says whether anything changed.
bool canonicalise_loops(ir::Builder& build, ir::Function& function);

}  // namespace clkc::passes
