// The functions that the user wrote.
#pragma once

#include <vector>

#include "frontend/context.hpp"

namespace clkc::frontend {

/// Every definition outside libraries: lambdas, members of local classes and instances of templates
/// too, but not the templates themselves.
std::vector<const clang::FunctionDecl*> user_functions(const Context& context);

}  // namespace clkc::frontend
