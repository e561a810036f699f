// Makes a chain of the copies that stand for a recursion's depths.
//
// If each depth calls the next from two places, there are 2^64 ways down. Some drivers inline along
// all of them, and PoCL walks them all to look for barriers. So the functions of one depth become
// one, in which every call of the next depth jumps to a single place, and back.
#pragma once

#include "ir/builder.hpp"

namespace clkc::opencl {

/// Faults must be lowered, so that each such call is a statement of its own.
void chain_recursion(ir::Builder& build);

}  // namespace clkc::opencl
