// Replaces jumps to the end of a block by moving what follows each into the other branch.
#pragma once

#include "ir/builder.hpp"

namespace clkc::passes {

/// Makes each loop that returns break instead, and return right after.
void move_returns_out_of_loops(ir::Builder& build, ir::Block& body);

/// Turns returns into stores to `result`. Fails on one in a loop or a switch, and then leaves the
/// block half done.
bool remove_returns(ir::Block& body, const ir::Expr* result);

/// The same for the `continue`s of the loop whose body this is.
bool remove_continues(ir::Block& body);

}  // namespace clkc::passes
