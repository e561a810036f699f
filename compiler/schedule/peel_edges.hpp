// The CPU schedule that runs each row's interior apart from its ends, for items without long loops.
#pragma once

#include "schedule/table.hpp"

namespace clkc::schedule {

/// `flat` has no long loop, and cannot fail.
void add_peeled_edges(Table& table, const ir::Function& flat);

}  // namespace clkc::schedule
