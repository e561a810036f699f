// Gives a counting loop one form however it is written: the counter on the left of the test, and
// its step in the loop's own step. Later passes then need to know only that form.
#pragma once

#include "ir/builder.hpp"

namespace clkc::passes {

/// Says whether anything changed.
bool canonicalise_loops(ir::Builder& build, ir::Function& function);

}  // namespace clkc::passes
