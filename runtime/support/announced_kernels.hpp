// The kernels that the program's loaded code may launch, in the order of its files and lines.
#pragma once

#include <cstddef>
#include <vector>

#include "support/kernel_info.hpp"

namespace clk::detail {

/// The next `count` kernels after `launched`, going round, of which no variant has been asked for.
std::vector<kernel_info*> take_kernels_after(const kernel_info& launched, std::size_t count);

}  // namespace clk::detail
