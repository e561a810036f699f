// For CPUs: away from a row's ends, an index that wraps round or is clamped simply counts up. A
// chunk checks that at both ends of its interior, and then loads by vectors instead of gathering.
#pragma once

#include "schedule/table.hpp"

namespace clkc::schedule {

/// `flat` has no long loop, and cannot fail.
void add_peeled_edges(Table& table, const ir::Function& flat);

}  // namespace clkc::schedule
