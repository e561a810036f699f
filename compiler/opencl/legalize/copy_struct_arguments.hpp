// NVIDIA's driver (580, as OpenCL C 1.2) passes a private struct "by value" as the address of the
// caller's own object. So after `f(&s, s)` has stored through its pointer, its copy has changed
// too. Such an argument gets a copy of its own first, which other drivers fold away.
#pragma once

#include "ir/builder.hpp"

namespace clkc::opencl {

/// Spaces must be inferred, and calls with effects must still be statements.
void copy_struct_arguments(ir::Builder& build);

}  // namespace clkc::opencl
