// Combines one number from each work-item of a GPU's group, as a tree in local memory.
#pragma once

#include "analysis/reductions.hpp"
#include "schedule/writer.hpp"

namespace clkc::schedule {

/// Which work-items take part in one total: `count` of them, a power of two, that are `apart`.
struct Team {
  Value worker;
  Value rank;  // in its team
  Value count;
  Value apart;
};

/// All of the group must get here. The result is the total for the first of each team.
Value reduce_in_group(Writer& out, const analysis::Combiner& combiner, Value own, const Team& team);

}  // namespace clkc::schedule
