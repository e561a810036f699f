// Replaces jumps to the end of a block by moving what follows each into the other branch.
#pragma once

#include "ir/nodes.hpp"

namespace clkc::passes {

/// Turns returns into stores to `result`. Fails on one in a loop or a switch, and then leaves the
/// block half done.
bool remove_returns(ir::Block& body, const ir::Expr* result);

/// The same for the `continue`s of the loop whose body this is.
bool remove_continues(ir::Block& body);

/// Whether the statement is, or holds, a jump of this kind that leaves it.
bool is_left_by(const ir::Stmt& statement, ir::Stmt::Kind jump);

}  // namespace clkc::passes
