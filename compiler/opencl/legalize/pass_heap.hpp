// Gives the kernels that follow the host's pointers the memory in which the device finds them.
#pragma once

#include "ir/builder.hpp"

namespace clkc::opencl {

/// Adds those parameters, and hands them to the functions of the prelude's heap.cl. It comes late,
/// so that other passes see those as functions of a pointer alone.
void pass_heap(ir::Builder& build);

}  // namespace clkc::opencl
