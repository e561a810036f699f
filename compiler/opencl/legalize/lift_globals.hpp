// OpenCL C 1.2 has no writable globals, so what a function uses of the kernel's arguments, its
// local memory and its fault record is handed down as parameters.
#pragma once

#include "ir/builder.hpp"

namespace clkc::opencl {

/// Afterwards only entries name such variables, and an argument in global memory is a pointer.
void lift_globals(ir::Builder& build);

}  // namespace clkc::opencl
