#include "schedule/batch_iterations.hpp"

#include "analysis/cost.hpp"
#include "analysis/loops.hpp"
#include "analysis/usage.hpp"
#include "ir/clone.hpp"
#include "ir/walk.hpp"
#include "schedule/nest.hpp"
#include "schedule/writer.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;

namespace {

constexpr std::int64_t batch = 32;
constexpr std::size_t highest_cost = 10;  // more arithmetic than that hides a load itself

bool waits_for_loads(const Stmt& loop, const NormalLoop& ends) {
  return loop.loop_kind != LoopKind::unrolled && loop.text.empty() &&
         is_invariant_in(loop, ends.limit) && !any_node(ends.limit, is_global_access) &&
         !any_statement(loop.body, is_long_loop) && !is_left_by(loop.body, Stmt::Kind::continue_) &&
         !effects_of(loop.body).writes_memory && cost_of(loop.body) <= highest_cost &&
         any_node(loop.body, is_global_access);
}

}  // namespace

std::optional<Batches> batch_iterations(Table& table, Function& flat) {
  Builder& build = table.build;
  Function before = flat;
  const ClosedForms forms(build, table.kernel, before, false);
  std::optional<Batches> changed;
  for_each_block(flat.body, [&](Block& block) {
    for (std::size_t at = 0; at < block.size(); ++at) {
      const Stmt& loop = block[at];
      const std::optional<NormalLoop> ends = as_normal_loop(block, loop);
      if (!ends || !waits_for_loads(loop, *ends)) continue;
      const Expr* trips = trips_of(build, forms, *ends);
      const std::optional<Limit> has_one =
          trips != nullptr ? table.limit_on(trips, batch, INT32_MAX) : std::nullopt;
      changed = {loop.location, changed ? Limit() : has_one.value_or(Limit())};
      ends->counter->loop_scoped = false;
      Writer out(build, loop.location);
      const Value counter = out.of(ends->counter);
      const Type* count = build.types.integer(counter->type->size, false);
      Block batches = out.block([&] {
        out.loop(counter < ends->limit && out.of(ends->limit).as(count) - counter >= batch, [&] {
          out.count("step", out.number(0), out.number(batch), LoopKind::unrolled, [&](Value) {
            out.add(clone(build, loop.body));
            out.add(loop.other);
          });
        });
      });
      block.insert(block.begin() + static_cast<std::ptrdiff_t>(at++), std::move(batches.front()));
    }
  });
  return changed;
}

}  // namespace clkc::schedule
