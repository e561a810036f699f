// Lets kernels use the containers and iterators of libstdc++'s debug mode.
//
// Its iterators enter themselves in a list of their container's, under a lock, and its checks rest
// on that list. A device has neither, so it keeps the layout and relies on clkc's own checks.
#pragma once

#include "frontend/clang.hpp"

namespace clkc::frontend {

/// Takes the list and the checks out of the syntax tree, from which only device code is made. It
/// covers the templates that have been instantiated so far.
void strip_debug_mode(clang::ASTContext& ast);

}  // namespace clkc::frontend
