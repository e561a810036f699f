// For GPUs, where each item stores a record of several numbers, as in `to[9 * i + q]`. Such stores
// each reach a small part of many cache lines.
//
// An item works on its record in local memory, and notes which numbers it sets. Then each team of
// neighbours stores those side by side in memory. A range that is also read is fetched likewise.
#pragma once

#include "schedule/table.hpp"

namespace clkc::schedule {

/// `flat` has its stores promoted.
void add_staged_records(Table& table, const ir::Function& flat);

}  // namespace clkc::schedule
