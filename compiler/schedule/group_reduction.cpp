#include "schedule/group_reduction.hpp"

#include "schedule/table.hpp"

namespace clkc::schedule {

Value reduce_in_group(Writer& out, const analysis::Combiner& combiner, Value own,
                      const Team& team) {
  const Value all = out.local("totals", out.build.types.array(own->type, group_size));
  const Value mine = all[team.worker];
  out.set(mine, own);
  const Value half = out.let("half", team.count / 2);
  out.loop(half > 0, [&] {
    out.run("clk_local_barrier");
    out.when(team.rank < half, [&] {
      out.set(mine, combiner.combine(out.build, mine, all[team.worker + half * team.apart]));
    });
    out.set(half, half / 2);
  });
  return mine;
}

}  // namespace clkc::schedule
