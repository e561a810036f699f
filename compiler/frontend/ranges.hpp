// Recognises the classes whose elements a launch carries to the device.
#pragma once

#include <optional>

#include "frontend/clang.hpp"
#include "ir/types.hpp"

namespace clkc::frontend {

/// Kernels run these classes' own member functions, so all that clkc needs is where their pointers
/// and sizes lie. That is read off the layout, without naming a library's private members.
std::optional<ir::Range> find_range(const clang::CXXRecordDecl* record, const ir::Type* lowered);

}  // namespace clkc::frontend
