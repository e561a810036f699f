// Spells an assignment with clk::atomic_ref, for the race checker's fix-its.
#pragma once

#include "frontend/context.hpp"

namespace clkc::frontend {

/// Adds to the module's `atomic_fixes`, if clk::atomic_ref has the operation for that type.
void note_atomic_fix(const Context& context, const clang::Expr* update, const clang::Expr* target);

}  // namespace clkc::frontend
