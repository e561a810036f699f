// Where a path with a barrier meets one without, PoCL (3.1) copies the rest of the kernel for each
// edge that leads there, and then runs the whole group in the copy that its first item takes. So
// the code after such a barrier gets one way out: its jumps go to a common end, and on from there.
// The marks at those ends, and where the paths meet, keep LLVM from undoing that. They are nothing
// on other drivers.
#pragma once

#include "ir/builder.hpp"

namespace clkc::opencl {

/// Comes after the passes that tidy control flow.
void join_exits(ir::Builder& build);

}  // namespace clkc::opencl
