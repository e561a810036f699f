// Tells which functions are alike.
#pragma once

#include <string>

#include "ir/nodes.hpp"

namespace clkc::opencl {

/// All of a function that makes a difference to a device, and its name. It leaves out which
/// function `any_callee` is.
std::string fingerprint(const ir::Function& function, const ir::Function* any_callee = nullptr);

}  // namespace clkc::opencl
