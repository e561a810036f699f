#include "schedule/lockstep.hpp"

#include <algorithm>

#include "analysis/loops.hpp"
#include "analysis/usage.hpp"
#include "ir/clone.hpp"
#include "ir/walk.hpp"
#include "schedule/index_space.hpp"
#include "schedule/jam.hpp"
#include "schedule/lockstep_plan.hpp"
#include "schedule/transpose_rows.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

/// Enough to keep a few vectors in flight.
constexpr std::uint16_t fewest_lanes = 32;

/// Takes a range's start out of `int x = start + counter`, so that the first lane can have it.
/// Drivers lose track of `start + (first + lane)`, and make slower vectors.
const Expr* take_start(Function& item) {
  const Variable* counter = item.parameters.back();
  if (counter->type->size != 4 || !counter->type->is_signed ||
      Usage(item.body).of(counter).reads != 1)
    return nullptr;
  for (Stmt& each : item.body) {
    if (!each.is(Kind::declare)) break;
    const Expr* sum = each.value;
    if (sum == nullptr || sum->op != Op::add || sum->operand(1)->variable != counter ||
        sum->operand()->op != Op::cast)
      continue;
    const Variable* start = sum->operand()->operand()->variable;
    if (start == nullptr || start->storage != Variable::Storage::captured || start->may_change)
      continue;
    each.value = sum->operand(1);
    return sum->operand();
  }
  return nullptr;
}

void map_to_lanes(Writer& out, Block& block, const Lanes& lanes, LaneRange range,
                  bool is_repeated) {
  block = out.block([&] {
    for (Stmt& each : block) {
      if (const auto part = lanes.narrowings.find(each.variable); part != lanes.narrowings.end())
        range = part->second;
      if (!is_stretch(each)) {
        for (Block* nested : {&each.body, &each.other})
          map_to_lanes(out, *nested, lanes, range, each.is(Kind::loop));
        out.add(std::move(each));
        continue;
      }
      const bool is_wide = range.form == LaneRange::Form::wide && is_repeated &&
                           !any_statement(each.body, is_long_loop);
      const LoopKind kind = range.form == LaneRange::Form::unrolled ? LoopKind::unrolled
                            : is_wide                               ? LoopKind::vector
                                                                    : LoopKind::serial;
      out.count(lanes.lane, out.of(range.from), range.to, kind,
                [&](Value) { out.add(std::move(each.body)); });
    }
  });
}

/// Gives why not, if it does not apply.
const char* try_lockstep(Table& table, const Function& nest, std::uint8_t needs, bool transposes) {
  Builder& build = table.build;
  Function flat = clone(build, nest);
  const Expr* start = take_start(flat);
  Variable* index = flat.parameters.back();
  const Type* index_type = build.types.launch_index();
  const auto named = [&](const char* name) {
    return build.module.add(Variable{.name = name, .type = index_type});
  };
  Variable* first = named("first");
  Variable* count = named("lanes");
  Lanes lanes{.lane = named("lane"), .all = {build.zero(index_type), build.variable(count)}};
  lanes.given.varying = {index, lanes.lane};
  const std::optional<Limit> fits =
      transposes ? transpose_reused_rows(table, flat, lanes) : Limit();
  if (!fits) return nullptr;
  if (!plan_lockstep(build, flat, lanes)) {
    return "vectors would not gain, since items walk memory of their own, take costly branches, or "
           "store or divide in a loop that they leave at different times";
  }

  Writer out(build, table.kernel.location);
  const Uniformity uniformity(flat.body, lanes.given);
  gather_stretches(flat.body, uniformity);
  const Value lane = out.of(lanes.lane);
  const auto varies = [&](Variable* each) {
    return each != index && uniformity.varies(out.of(each));
  };
  if (std::ranges::any_of(flat.parameters, varies) ||
      !expand_scalars(build, flat.body,
                      {lane, most_lanes, {{index, (out.of(first) + lane).as(index->type)}}}))
    return "each item keeps large arrays or pointers to its own variables across a loop";
  map_to_lanes(out, flat.body, lanes, lanes.all, false);
  flat.parameters.back() = first;
  flat.parameters.push_back(count);
  Function* together = as_item(build, table.kernel, std::move(flat), "in_lockstep");

  IndexSpace space(out, table.kernel);
  const auto in_steps = [&](const Point& at, Value end) {
    const auto run_lanes = [&](Value from) {
      std::vector<const Expr*> arguments;
      arguments.reserve(at.size() + 1);
      for (int d = 0; d < space.last(); ++d)
        arguments.push_back(at[d].as(together->parameters[d]->type));
      arguments.push_back(start != nullptr ? (out.of(start) + from).as(index_type) : from);
      arguments.push_back((end - from).at_most(most_lanes));
      out.run(build.call(together, std::move(arguments), table.kernel.location));
    };
    out.count(space.name(space.last(), "at"), at.back(), end, LoopKind::serial, run_lanes,
              out.number(most_lanes));
  };
  Use use{.name = transposes ? "lockstep_transposed" : "lockstep",
          .layout = grid::chunks,
          .limits = {extent_from(space.last(), fewest_lanes), items_per_unit(fewest_lanes), *fits}};
  use.tile[space.last()] = fewest_lanes;
  table.add({.description = "run its loops in lockstep, as vectors of items",
             .code = out.block([&] { space.each_row_of_chunk(in_steps); }),
             .uses = {use},
             .needs = needs});
  return nullptr;
}

}  // namespace

void add_lockstep(Table& table, const Nest& nest, std::uint8_t needs) {
  Obstacle obstacle = nest.obstacle;
  if (obstacle.what == nullptr && nest.flat && any_statement(nest.flat->body, is_long_loop)) {
    try_lockstep(table, *nest.flat, needs::distinct_ranges, true);
    obstacle.what = try_lockstep(table, *nest.flat, needs, false);
  }
  if (obstacle.what == nullptr) return;
  table.remark(obstacle.location,
               std::string("CPUs run the kernel's loops item by item: ") + obstacle.what);
}

}  // namespace clkc::schedule
