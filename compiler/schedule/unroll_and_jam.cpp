#include "schedule/unroll_and_jam.hpp"

#include <algorithm>

#include "analysis/closed_forms.hpp"
#include "analysis/cost.hpp"
#include "analysis/loops.hpp"
#include "ir/clone.hpp"
#include "ir/walk.hpp"
#include "schedule/jam.hpp"
#include "schedule/nest.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

/// Beside more, fetching an item's variables counts for little.
constexpr std::size_t highest_jammed_cost = 40;
constexpr int iterations_at_a_time = 4;

/// Whether it only declares what the items share, and then has one cheap stretch.
bool is_worth_jamming(const Block& body, const Lanes& lanes) {
  if (body.empty() || !is_stretch(body.back())) return false;
  const Block shared(body.begin(), body.end() - 1);
  const Block& own = body.back().body;
  const auto is_plain = [&](const Stmt& each) {
    return each.is(Kind::declare) && !lanes.narrowings.contains(each.variable);
  };
  // A driver takes one branch round a load out of the items' loop, but not one for each iteration.
  const auto guards_access = [](const Stmt& each) {
    return any_node(each.body, is_global_access) || any_node(each.other, is_global_access) ||
           any_node(each.value, [](const Expr* node) {
             return node->op == Op::select && any_node(node, is_global_access);
           });
  };
  if (any_statement(own, guards_access)) return false;
  // The later iterations' shared loads move ahead of the earlier ones' stores.
  return std::ranges::all_of(shared, is_plain) && cost_of(own) <= highest_jammed_cost &&
         !has_statement(own, Kind::loop) && !effects_of(own).may_fail &&
         !(effects_of(own).writes_memory && effects_of(shared).reads_memory);
}

Stmt jammed(Writer& out, const Stmt& loop, const NormalLoop& ends) {
  const Value counter = out.of(ends.counter);
  Block shared;
  Block own;
  for (int step = 0; step < iterations_at_a_time; ++step) {
    Block copy = clone(out.build, loop.body);
    out.build.rewrite(copy, [&](const Expr* node, bool) -> const Expr* {
      return node->variable == ends.counter ? counter + step : node;
    });
    std::ranges::move(copy.back().body, std::back_inserter(own));
    std::move(copy.begin(), copy.end() - 1, std::back_inserter(shared));
  }
  shared.push_back(for_each_item(std::move(own)));
  shared.back().text = "clang loop interleave_count(2)";  // an item's iterations form one chain
  const Type* distance = out.build.types.integer(counter->type->size, false);
  const Value has_room =
      counter < ends.limit && out.of(ends.limit).as(distance) - counter >= iterations_at_a_time;
  return loop_while(has_room, std::move(shared),
                    {assign(counter, counter + iterations_at_a_time, loop.location)},
                    loop.location);
}

}  // namespace

void unroll_and_jam(Writer& out, Block& block, const Lanes& lanes) {
  for (std::size_t at = 0; at < block.size(); ++at) {
    Stmt& each = block[at];
    const auto narrowed = lanes.narrowings.find(each.variable);
    if (narrowed != lanes.narrowings.end() && narrowed->second.form != LaneRange::Form::wide)
      return;
    if (is_stretch(each)) continue;
    const std::optional<NormalLoop> ends = as_normal_loop(block, each);
    if (!ends || !is_long_loop(each) || !is_worth_jamming(each.body, lanes) ||
        (effects_of(each.head).reads_memory && effects_of(each.body).writes_memory)) {
      for (Block* nested : {&each.body, &each.other}) unroll_and_jam(out, *nested, lanes);
      continue;
    }
    ends->counter->loop_scoped = false;
    Stmt several = jammed(out, each, *ends);
    block.insert(block.begin() + static_cast<std::ptrdiff_t>(at++), std::move(several));
  }
}

}  // namespace clkc::schedule
