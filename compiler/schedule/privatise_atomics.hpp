// An atomic update whose result is unused has no order to keep. If nothing else in the kernel looks
// at its range, updates gather in private, and are handed on once: in a total for each work-item
// where the address is the same for all, and else in bins for each group, or each chunk of a CPU.
#pragma once

#include "schedule/table.hpp"

namespace clkc::schedule {

void add_private_atomics(Table& table, const ir::Function& flat);

}  // namespace clkc::schedule
