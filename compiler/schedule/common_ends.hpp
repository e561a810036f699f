// Gives a triangular loop, such as `for (k = 0; k <= i; ++k)`, ends that a group's tile shares.
// Each item skips the iterations that are not its own.
#pragma once

#include <vector>

#include "schedule/index_space.hpp"

namespace clkc::schedule {

/// The items of a group differ in the `tiled` dimensions. Says whether there was such a loop.
bool give_common_ends(Writer& out, const ir::Kernel& kernel, ir::Function& flat,
                      const std::vector<int>& tiled);

}  // namespace clkc::schedule
