// Reads the sizes of launches where they are constants, so that races are judged at those sizes.
#pragma once

#include <map>
#include <vector>

#include "frontend/context.hpp"

namespace clkc::frontend {

/// By the launched object's class or the named kernel, as its canonical declaration.
using LaunchShapes = std::map<const clang::Decl*, std::vector<ir::LaunchShape>>;

LaunchShapes find_launch_shapes(const Context& context,
                                const std::vector<const clang::FunctionDecl*>& functions);

}  // namespace clkc::frontend
