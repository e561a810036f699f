// Runs a function without loops symbolically, so that its result is one expression of its
// parameters. That sees through lambdas which update their maker's variables by reference.
#pragma once

#include "ir/builder.hpp"

namespace clkc::passes {

/// Leaves only asserts, calls and the result. False, with no change, if it needs more than those.
bool evaluate_locals(ir::Builder& build, ir::Function& function);

}  // namespace clkc::passes
