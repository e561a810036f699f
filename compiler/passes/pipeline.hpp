// Runs the passes in order.
#pragma once

#include <vector>

#include "ir/module.hpp"

namespace clkc::passes {

/// Takes the module from what the front end made to what the printer needs. Gives the errors in the
/// user's kernels; if there are any, the module is left half done.
std::vector<ir::Diagnostic> run_pipeline(ir::Module& module, bool checks_races);

}  // namespace clkc::passes
