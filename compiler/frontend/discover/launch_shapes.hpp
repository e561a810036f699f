// Reads how the sizes of each launch relate to what its kernel is given, for the race checker.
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
