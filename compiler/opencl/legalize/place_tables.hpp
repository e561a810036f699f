// Moves tables out of the constant space, of which a device may have only 64 KiB. NVIDIA's driver
// also cannot build constants that point to themselves, however indirectly.
#pragma once

#include "ir/builder.hpp"

namespace clkc::opencl {

/// A large table that is not linked to others is in the global space from then on, and
/// `lift_globals` makes it an argument.
void place_tables(ir::Builder& build);

/// If the tables that remain are too large or cyclic, joins them into one in the global space. Its
/// address is known only at the launch, so the kernel's pointers to constants become offsets in it.
/// This needs the spaces of pointers.
void pack_tables(ir::Builder& build, ir::Kernel& kernel);

}  // namespace clkc::opencl
