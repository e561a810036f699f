// Gives a 64-bit counter that runs up to the size of a range the launch's own index type. That has
// 32 bits whenever all sizes allow it, and a GPU needs two instructions for each 64-bit one.
#pragma once

#include "ir/builder.hpp"

namespace clkc::schedule {

/// Runs after all folding, which would take the type for a `uint`. Only schedules for launches in
/// which it is one fold it again.
void narrow_counters(ir::Builder& build);

/// For code that runs only if all sizes fit in 31 bits: computes in 32 the 64-bit subscripts of
/// ranges that have a product. A compiler keeps those in half the registers.
void narrow_subscripts(ir::Builder& build, const ir::Kernel& kernel, ir::Block& code);

}  // namespace clkc::schedule
