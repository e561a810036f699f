// Finds the accesses to ranges whose place and condition follow from the launch alone. The race
// checker takes different ranges to be different memory; with these, a launch can see where they
// are not.
#pragma once

#include "ir/kernel.hpp"

namespace clkc::passes {

/// Sets the kernel's `terms` and `touches`. Spaces must be inferred.
void find_footprint(ir::Kernel& kernel);

}  // namespace clkc::passes
