// For CPUs: runs a row of items in lockstep.
//
// A driver vectorises only innermost loops, and may not reorder a floating-point sum. So where all
// items go round a loop alike, as over the bodies of an N-body step, the loop is run once, and each
// stretch of the items' own code becomes an inner loop over lanes. lockstep_plan.hpp says what is
// done about other loops.
#pragma once

#include "schedule/nest.hpp"
#include "schedule/table.hpp"

namespace clkc::schedule {

void add_lockstep(Table& table, const Nest& nest, std::uint8_t needs);

}  // namespace clkc::schedule
