// Recognises the classes whose elements a launch carries to the device.
#pragma once

#include <optional>

#include "frontend/clang.hpp"
#include "ir/types.hpp"

namespace clkc::frontend {

/// Kernels run these classes' own member functions, so all that clkc needs is where their pointers
/// and sizes lie. That is read off the layout.
/// Any other class is left to `find_holder`, for which this notes its declaration.
std::optional<ir::Range> find_range(const clang::CXXRecordDecl* record, ir::Type* lowered);

}  // namespace clkc::frontend
