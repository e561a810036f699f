// Kernels that run a standard algorithm with a parallel policy.
#pragma once

#include "ir/kernel.hpp"

namespace clkc::ir {

/// The front end locates such a kernel as the library's code, inlined at the algorithm's call.
inline bool runs_algorithm(const Kernel& kernel) { return kernel.location.inlined_at != nullptr; }

/// Built-ins that do nothing, and come before an atomic operation that asks for more than relaxed
/// order.
inline constexpr const char* ordered_access = "ordered_access";
inline constexpr const char* ordered_store = "ordered_store";

}  // namespace clkc::ir
