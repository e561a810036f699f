// For GPUs, where few items each have a very long loop that may be reordered, as in the column sums
// of a tall matrix: many groups share each item's iterations.
//
// Groups cannot wait for each other, so the kernel is enqueued twice for each loop. In the first
// pass a group runs its share, and leaves its partial results in scratch memory. In the second, one
// group combines those. Each pass works out anew what the item computes before the loop, without
// its stores. The last runs the item itself, with the totals in place of the loops.
#pragma once

#include "schedule/table.hpp"

namespace clkc::schedule {

/// `flat` has its stores promoted.
void add_split_loops(Table& table, const ir::Function& flat);

}  // namespace clkc::schedule
