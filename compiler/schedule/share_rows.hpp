// For GPUs, where each item goes along a row of its own, as in a softmax, or there are too few
// items to fill the device.
//
// A group takes a few items. For a block of iterations, all its work-items run the loop's map,
// side by side in memory, and leave its terms in local memory. Then one work-item for each item
// folds them in order.
#pragma once

#include "schedule/table.hpp"

namespace clkc::schedule {

/// `flat` has its stores promoted.
void add_shared_rows(Table& table, const ir::Function& flat);

}  // namespace clkc::schedule
