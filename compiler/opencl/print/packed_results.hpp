// Finds the functions that get the prelude's CLK_UNPACKED.
#pragma once

#include "ir/module.hpp"

namespace clkc::opencl {

/// Whether it is short, and returns a struct that has several numbers in one register.
bool gains_by_unpacking(const ir::Function& function);

}  // namespace clkc::opencl
