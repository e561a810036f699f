// Finds pointers, references and spans that outlive the only handle to a buffer.
//
// The library cannot refuse these, since a temporary handle may well share elements that live on.
#pragma once

#include <vector>

#include "frontend/context.hpp"

namespace clkc::frontend {

std::vector<ir::Diagnostic> find_dangling_uses(
    const Context& context, llvm::ArrayRef<const clang::FunctionDecl*> functions);

}  // namespace clkc::frontend
