// Gives the user's formulas over bit-fields the types that g++ gives them.
//
// A narrow bit-field is promoted to `int`, whatever its declared type. But in an arm of `?:` g++
// keeps the declared type, and it promotes the result of `field++`, which Clang does not. So the
// types of those nodes and of the arithmetic around them are changed in the AST. Where Clang has
// already deduced a type or chosen an overload from one, the code is refused.
#pragma once

#include "frontend/context.hpp"

namespace clkc::frontend {

/// Gives whether any type changed.
bool retype_bit_fields_as_gcc(const Context& context, const clang::FunctionDecl* function);

}  // namespace clkc::frontend
