// The functions that the user wrote.
#pragma once

#include <vector>

#include "frontend/context.hpp"

namespace clkc::frontend {

/// Every definition outside libraries: lambdas, members of local classes and instances of templates
/// too, but not the templates themselves.
std::vector<const clang::FunctionDecl*> user_functions(const Context& context);

/// Inner calls first. Those in lambdas are left out, since lambdas are functions of their own.
std::vector<const clang::CallExpr*> calls_in(const clang::Stmt* code);

}  // namespace clkc::frontend
