// Intel's CPU runtime gives wrong results when it vectorises work-items whose private pointers lead
// to different variables. This finds the kernels that it must not.
#pragma once

#include "ir/module.hpp"

namespace clkc::opencl {

/// Sets `chooses_private_pointers` wherever one is more than an address that is handed down.
void find_chosen_private_pointers(ir::Module& module);

}  // namespace clkc::opencl
