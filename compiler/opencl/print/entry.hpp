// Prints a kernel's entry: the parameters that detail/abi.hpp describes, and the loop over the
// indexes of one work-item, whose shape prelude/launch.cl chooses for the device.
#pragma once

#include "opencl/print/declarations.hpp"

namespace clkc::opencl {

/// Scratch space for bad accesses, rounded up so that it is aligned for any element.
std::uint64_t sink_bytes(const ir::Kernel& kernel);

/// Whether it is short and free of loops, and so waits for memory more than it computes.
bool is_light(const ir::Kernel& kernel);

std::string print_entry(Declarations& declarations, const ir::Kernel& kernel);

}  // namespace clkc::opencl
