// For GPUs, where each item's row ends where the next one's starts, as in a sparse matrix.
//
// A group's rows are then one stretch of entries. Its work-items stage what depends only on the
// entry, side by side in memory, and each then runs its own row from the stage. None of that stores
// or reports anything: after a bad index, the group runs its items again in the plain way.
#pragma once

#include "schedule/table.hpp"

namespace clkc::schedule {

/// `flat` has its stores promoted.
void add_ragged_rows(Table& table, const ir::Function& flat);

}  // namespace clkc::schedule
