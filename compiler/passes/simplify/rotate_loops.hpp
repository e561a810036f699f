// Makes a counting loop that tests last into one that tests first, with a limit that lets the first
// iteration through.
#pragma once

#include "ir/builder.hpp"

namespace clkc::passes {

/// Says whether anything changed.
bool rotate_loops(ir::Builder& build, ir::Function& function);

}  // namespace clkc::passes
