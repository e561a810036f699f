// Whether `return variable;` copies, which a copy constructor or a destructor can tell.
#pragma once

#include "frontend/context.hpp"

namespace clkc::frontend {

/// The local variable that the statement returns a copy of, unless that is elided; else null.
const clang::VarDecl* returned_variable(const clang::ReturnStmt* exit);

/// Marks in the AST the variable that g++ builds in the result's place, and no other. Gives whether
/// Clang chose otherwise.
bool elide_results_as_gcc(const Context& context, const clang::FunctionDecl* function);

}  // namespace clkc::frontend
