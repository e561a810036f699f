// Refuses code that depends on how Clang spells a function's name, where g++ compiles the host's.
#pragma once

#include "frontend/context.hpp"
#include "frontend/lower/endings.hpp"

namespace clkc::frontend {

/// It also looks into the constants that the function uses. A name may be in a failure's message.
void refuse_function_names(const Context& context, Endings& endings,
                           const clang::FunctionDecl* function);

}  // namespace clkc::frontend
