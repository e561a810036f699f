// Takes loops of the item as further indexes of the launch, as OpenMP's `collapse` does. An item
// that computes a whole row of results then gets the schedules of one that computes a single one.
#pragma once

#include <optional>

#include "schedule/table.hpp"

namespace clkc::schedule {

/// For the loops along which the item stores, if their iterations are independent and it does
/// little else. `nest` cannot fail, and the result is for launches whose ranges are distinct.
std::optional<Reshaped> collapse(Table& table, const ir::Function& nest);

}  // namespace clkc::schedule
