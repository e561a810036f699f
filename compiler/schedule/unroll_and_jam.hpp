// Has each item take several iterations of a shared loop at a time. Its own variables and the loads
// that the iterations have in common then stay in registers meanwhile.
#pragma once

#include "schedule/lanes.hpp"
#include "schedule/writer.hpp"

namespace clkc::schedule {

/// For code in stretches, once its scalars are expanded.
void unroll_and_jam(Writer& out, ir::Block& block, const Lanes& lanes);

}  // namespace clkc::schedule
