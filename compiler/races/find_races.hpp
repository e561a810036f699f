// Finds data races, and barriers that only some items of a group reach.
#pragma once

#include <vector>

#include "ir/module.hpp"

namespace clkc::races {

/// Gives an error where two work-items provably collide, and adds a warning to the module where
/// they probably do. Spaces must be inferred, and faults not yet lowered.
std::vector<ir::Diagnostic> find_races(ir::Module& module);

}  // namespace clkc::races
