// For lockstep: where an outer loop has each item go along its own short row again and again, as in
// a search for the nearest centre, the rows are first copied side by side, so that a vector loads
// one element of many.
#pragma once

#include <optional>

#include "schedule/lanes.hpp"
#include "schedule/table.hpp"

namespace clkc::schedule {

/// Gives the limit under which the copy fits. The launch's ranges must be distinct.
std::optional<Limit> transpose_reused_rows(Table& table, ir::Function& flat, Lanes& lanes);

}  // namespace clkc::schedule
