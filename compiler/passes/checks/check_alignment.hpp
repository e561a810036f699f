// Refuses pointers to misaligned members. x86 tolerates them; a GPU reads the wrong bytes or stops.
#pragma once

#include "ir/kernel.hpp"

namespace clkc::passes {

/// Runs after simplifying, which folds away most references to the members of packed structs.
void check_alignment(const ir::Kernel& kernel);

}  // namespace clkc::passes
