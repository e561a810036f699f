// Lets a kernel tell whether two of its references lead to one object, as in `&from == &to`.
//
// A container, a class with pointers or a global crosses as a copy, one for each way to reach it.
// So where pointers to such copies are compared, the host's addresses are compared instead.
// Constants have no such address, so comparing one with what the host hands over is refused.
#pragma once

#include "analysis/captures.hpp"
#include "ir/builder.hpp"

namespace clkc::passes {

/// Whether it is a range that may lie inside some other object of the host's.
bool borrows_host_memory(const ir::Argument& argument);

void compare_identities(ir::Builder& build, ir::Kernel& kernel, analysis::Captures& captures);

}  // namespace clkc::passes
