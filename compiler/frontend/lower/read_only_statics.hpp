// Finds the static locals that lack only the word `const`, as tables in older code often do.
#pragma once

#include "frontend/clang.hpp"

namespace clkc::frontend {

/// Whether it is a static local, and its function does nothing with it but read numbers from it.
bool is_read_only_static(const clang::VarDecl* variable);

/// The statement that declares a static local, if more can be put after it that holds for just this
/// variable. That rules out templates, whose instances share it.
const clang::DeclStmt* statement_of(const clang::VarDecl* variable);

}  // namespace clkc::frontend
