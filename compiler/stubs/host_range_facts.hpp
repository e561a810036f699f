// What a launch must know about a kernel's use of host memory, to copy it faithfully.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <utility>

#include "ir/kernel.hpp"

namespace clkc::stubs {

/// The type of what the argument leads to, if that is ordinary host memory; else null.
const ir::Type* host_element_of(const ir::Argument& argument);

/// A power of two up to 8 that divides the size and the offset of each scalar in `type`.
std::uint64_t scalar_unit(const ir::Type* type);

/// The pairs of arguments whose distance the kernel may measure, if they can be parts of one array.
std::set<std::pair<std::size_t, std::size_t>> measured_ranges(const ir::Kernel& kernel);

/// Whether work-item `i` of a kernel of rank 1 stores to element `i` of the argument, a range of
/// numbers, unless a bounds check fails.
bool updates_own_element(const ir::Kernel& kernel, const ir::Argument& argument);

}  // namespace clkc::stubs
