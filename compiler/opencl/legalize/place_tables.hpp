// Moves large tables out of the constant space, of which a device may have only 64 KiB, and
// tables that point to themselves.
#pragma once

#include "ir/builder.hpp"

namespace clkc::opencl {

/// A large table that moves is in the global space from then on, and `lift_globals` makes it an
/// argument.
void place_tables(ir::Builder& build);

/// Whether pointers have kept tables in the constant space that are too large for it, or that point
/// to themselves.
bool has_unportable_tables(const ir::Kernel& kernel);

}  // namespace clkc::opencl
