#include "schedule/lockstep.hpp"

#include <algorithm>

#include "analysis/loops.hpp"
#include "analysis/usage.hpp"
#include "ir/clone.hpp"
#include "ir/walk.hpp"
#include "schedule/hoist_loads.hpp"
#include "schedule/index_space.hpp"
#include "schedule/interior.hpp"
#include "schedule/jam.hpp"
#include "schedule/lockstep_plan.hpp"
#include "schedule/transpose_rows.hpp"
#include "schedule/unroll_and_jam.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

/// Enough to keep a few vectors in flight.
constexpr std::uint16_t fewest_lanes = 32;

/// A core overlaps shorter rows by itself.
constexpr std::int64_t shortest_long_row = 96;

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
                [&](Value) { out.add(std::move(each.body)); })
          .text = each.text;
    }
  });
}

/// An item for a row of lanes. It takes the first lane's index in place of its own, and their
/// number.
struct Together {
  Function* function = nullptr;
  const Expr* start = nullptr;  // what the first lane's index must have added
  std::array<Limit, 2> limits = {};
  const char* obstacle = nullptr;
};

Together in_lockstep(Table& table, const Function& nest, bool transposes) {
  Builder& build = table.build;
  Function flat = clone(build, nest);
  if (!transposes) hoist_loads(build, table.kernel, flat);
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
  if (!fits) return {};
  if (!plan_lockstep(build, table.kernel, flat, lanes)) {
    return {.obstacle =
                "vectors would not gain, since items walk memory of their own, take costly "
                "branches, or "
                "store or divide in a loop that they leave at different times"};
  }

  const std::optional<Limit> is_long =
      lanes.long_row != nullptr ? table.limit_on(lanes.long_row, shortest_long_row, INT32_MAX)
                                : std::nullopt;

  Writer out(build, table.kernel.location);
  const Uniformity uniformity(flat.body, lanes.given);
  gather_stretches(flat.body, uniformity);
  const Value lane = out.of(lanes.lane);
  const auto varies = [&](Variable* each) {
    return each != index && uniformity.varies(out.of(each));
  };
  if (std::ranges::any_of(flat.parameters, varies) ||
      !expand_scalars(build, flat.body,
                      {.slot = lane,
                       .capacity = most_lanes,
                       .indexes = {{index, (out.of(first) + lane).as(index->type)}},
                       .aligns_long_arrays = lanes.long_row == nullptr}))
    return {.obstacle =
                "each item keeps large arrays or pointers to its own variables across a loop"};
  unroll_and_jam(out, flat.body, lanes);
  map_to_lanes(out, flat.body, lanes, lanes.all, false);
  flat.parameters.back() = first;
  flat.parameters.push_back(count);
  return {as_item(build, table.kernel, std::move(flat), "in_lockstep"),
          start,
          {*fits, is_long.value_or(Limit())}};
}

/// `arguments` are those before the lanes' own.
void run_in_steps(Writer& out, const std::string& name, const Together& together,
                  std::vector<const Expr*> arguments, Value first, Value end) {
  const auto run_lanes = [&](Value from) {
    arguments.push_back(together.start != nullptr ? out.of(together.start) + from : from);
    arguments.push_back((end - from).at_most(most_lanes));
    for (std::size_t i = 0; i < arguments.size(); ++i)
      arguments[i] = out.build.cast(together.function->parameters[i]->type, arguments[i]);
    out.run(out.build.call(together.function, arguments, together.function->location));
  };
  out.count(name, first, end, LoopKind::serial, run_lanes, out.number(most_lanes));
}

/// Gives why not, if it does not apply.
const char* try_lockstep(Table& table, const Function& nest, std::uint8_t needs, bool transposes) {
  const Together whole = in_lockstep(table, nest, transposes);
  if (whole.function == nullptr && transposes) return whole.obstacle;
  const Interior interior(table, nest);
  const Together inner =
      interior.gains() && !transposes ? in_lockstep(table, interior.flat, false) : Together();
  if (whole.function == nullptr && inner.function == nullptr) return whole.obstacle;
  const Together& most = inner.function != nullptr && whole.function == nullptr ? inner : whole;

  Writer out(table.build, table.kernel.location);
  IndexSpace space(out, table.kernel);
  const std::string name = space.name(space.last(), "at");
  const auto write_row = [&](const Point& at, Value end) {
    const std::vector<const Expr*> row(at.begin(), at.end() - 1);
    const auto outside = [&](Value from, Value to) {
      if (whole.function != nullptr) return run_in_steps(out, name, whole, row, from, to);
      Point own = at;
      out.count(name, from, to, LoopKind::serial,
                [&](Value index) { own.back() = index, space.call(table.kernel.item, own); });
    };
    if (inner.function == nullptr) return outside(at.back(), end);
    const auto inside = [&](Value from, Value to) {
      std::vector<const Expr*> arguments = row;
      arguments.insert(arguments.begin(), from);
      run_in_steps(out, name, inner, arguments, from, to);
    };
    interior.write_row(out, at, end, inside, outside);
  };
  Use use{.name = transposes ? "lockstep_transposed" : "lockstep",
          .layout = grid::chunks,
          .limits = {extent_from(space.last(), fewest_lanes), items_per_unit(fewest_lanes),
                     most.limits[0], most.limits[1]}};
  use.tile[space.last()] = fewest_lanes;
  table.add({.description = "run its loops in lockstep, as vectors of items",
             .code = tidied(table.build, out.block([&] { space.each_row_of_chunk(write_row); })),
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
