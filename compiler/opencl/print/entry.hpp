// Prints a kernel's entry: the parameters that detail/abi.hpp describes, and its schedules, of
// which each variant keeps one.
#pragma once

#include "opencl/print/declarations.hpp"

namespace clkc::opencl {

/// Scratch space for bad accesses, rounded up so that it is aligned for any element.
std::uint64_t sink_bytes(const ir::Kernel& kernel);

std::string print_entry(Declarations& declarations, const ir::Kernel& kernel);

/// Whether launches of the kernel can be fused with others.
bool has_step(const ir::Kernel& kernel);
/// Leaves `pieces` to the caller.
PrintedStep print_step(Declarations& declarations, const ir::Kernel& kernel);

}  // namespace clkc::opencl
