// Makes `a += b` on a small vector into `a = add(a, b)`. Inlined, the operator would need a
// temporary and a line for each member. Those stay for objects in buffers, where CPUs do better
// with them.
#pragma once

#include "ir/builder.hpp"

namespace clkc::passes {

/// If the simplified function updates each member of its object from the same member of another, or
/// from a number, gives it a form `for_locals` that calls a function on values. Says whether it
/// did.
bool narrow_update(ir::Builder& build, ir::Function& function);

}  // namespace clkc::passes
