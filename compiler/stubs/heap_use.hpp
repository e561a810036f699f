// The part of a launch stub that tells the runtime which of the host's pointers a kernel follows.
#pragma once

#include <string>

#include "frontend/lower/hierarchy.hpp"
#include "ir/kernel.hpp"
#include "stubs/layout_checks.hpp"

namespace clkc::stubs {

/// Statements that follow those for the arguments; none if it follows no such pointer.
std::string heap_use(const ir::Kernel& kernel, const frontend::TypeLowering& lowered,
                     const frontend::Hierarchy& hierarchy, LayoutChecks& layouts);

}  // namespace clkc::stubs
