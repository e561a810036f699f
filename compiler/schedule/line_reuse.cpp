#include "schedule/line_reuse.hpp"

#include "analysis/accesses.hpp"
#include "analysis/cost.hpp"
#include "analysis/loops.hpp"
#include "analysis/usage.hpp"
#include "ir/walk.hpp"
#include "schedule/nest.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;

namespace {

/// With more arithmetic than this for each load, the loads are not what takes the time.
constexpr std::size_t highest_cost_of_a_load = 16;
constexpr std::int64_t shortest_long_loop = 16;

struct LoopLoads {
  std::size_t shared = 0;
  bool has_windows = false;
  bool has_own = false;
};

LoopLoads loads_in(const Function& flat, const Stmt& loop, const Variable* counter) {
  const Strides between_items(flat, flat.parameters.back());
  const Strides along_loop(flat, counter);
  LoopLoads loads;
  for_each_node(loop.body, [&](const Expr* node) {
    if (node->op != Op::deref || !is_global_access(node) || along_loop.of(node) == 0) return;
    const std::uint64_t apart = between_items.of(node);
    const bool is_window = apart == node->type->size && along_loop.of(node) == apart;
    loads.has_windows |= is_window;
    loads.has_own |= apart != 0 && !is_window;
    ++loads.shared;
  });
  return loads;
}

}  // namespace

std::optional<LineReuse> reuse_on_line(Table& table, Function& flat) {
  const ClosedForms forms(table.build, table.kernel, flat, false);
  std::optional<LineReuse> reuse;
  bool pays = true;
  for_each_block(flat.body, [&](Block& block) {
    for (const Stmt& loop : block) {
      if (!pays || !is_long_loop(loop) || any_statement(loop.body, is_long_loop)) continue;
      const std::optional<NormalLoop> ends = as_normal_loop(block, loop);
      const LoopLoads loads = ends ? loads_in(flat, loop, ends->counter) : LoopLoads();
      pays = loads.shared != 0 && !loads.has_own && !effects_of(loop.body).writes_memory &&
             cost_of(loop.body) <= loads.shared * highest_cost_of_a_load;
      if (pays && !(reuse && reuse->has_windows))
        reuse = {loads.has_windows, trips_of(table.build, forms, *ends)};
    }
  });
  return pays ? reuse : std::nullopt;
}

std::vector<Use> uses_on_line(Table& table, const LineReuse& reuse, std::uint64_t most_items) {
  std::vector<Use> uses;
  const auto add = [&](std::uint16_t items, std::int32_t least_work_items, bool is_for_long) {
    if (items > most_items) return;
    Use& use = uses.emplace_back(Use{.name = "jammed_" + std::to_string(items),
                                     .tile = {items, 1, 1},
                                     .limits = {items_per_unit(least_work_items * items)}});
    const std::optional<Limit> is_long =
        is_for_long && reuse.trips != nullptr
            ? table.limit_on(reuse.trips, shortest_long_loop, INT32_MAX)
            : std::nullopt;
    if (is_long) use.limits.push_back(*is_long);
  };
  if (reuse.has_windows) {
    add(5, 1024, true);  // an odd stride spreads work-items over the banks of the cache
    add(2, 2048, false);
  } else {
    add(4, 4096, true);
  }
  return uses;
}

}  // namespace clkc::schedule
