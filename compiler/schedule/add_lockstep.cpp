#include "schedule/add_lockstep.hpp"

#include <algorithm>

#include "analysis/usage.hpp"
#include "ir/walk.hpp"
#include "passes/simplify/expand_array_copies.hpp"
#include "schedule/lockstep_flatten.hpp"
#include "schedule/lockstep_plan.hpp"
#include "schedule/lockstep_writer.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using namespace passes;
using Kind = Stmt::Kind;

namespace {

struct Obstacle {
  const char* what = nullptr;
  Location location = {};
};

Obstacle obstacle_in(const Expr* node) {
  if (is_unproved(node)) return {"a launch cannot prove this access in range", node->location};
  const std::string_view builtin =
      node->op == Op::builtin ? node->builtin->name : std::string_view();
  if (builtin == "printf") return {"it prints", node->location};
  if (!builtin.empty() && node->builtin->atomic) return {"it uses atomics", node->location};
  if (builtin == "clk_from_private" ||
      (node->op == Op::cast && node->operand()->type->is_pointer()))
    return {"it may keep a variable's address as a number"};
  return {};
}

Obstacle first_obstacle(const std::vector<Function*>& functions) {
  Obstacle found;
  for (const Function* function : functions) {
    for_each_statement(function->body, [&](const Stmt& each) {
      if (found.what == nullptr && each.is(Kind::fail)) found = {"it may fail here", each.location};
      if (found.what == nullptr && each.is(Kind::label)) found = {"it uses goto", each.location};
    });
    for_each_node(function->body, [&](const Expr* node) {
      if (found.what == nullptr) found = obstacle_in(node);
    });
  }
  return found;
}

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

}  // namespace

void add_lockstep(Builder& build, Kernel& kernel, Remarks& remarks) {
  const std::vector<Function*> functions = reachable_functions({kernel.item});
  const auto has_loop = [](const Function* each) {
    return any_statement(each->body, is_long_loop);
  };
  if (kernel.grouped || std::ranges::none_of(functions, has_loop)) return;
  const auto give_up = [&](Obstacle obstacle) {
    remarks.add(kernel, "schedule", obstacle.location,
                std::string("CPUs run the kernel's loops item by item: ") + obstacle.what);
  };
  if (const Obstacle obstacle = first_obstacle(functions); obstacle.what != nullptr)
    return give_up(obstacle);
  std::optional<Function> flat = flatten(build, *kernel.item);
  if (!flat)
    return give_up(
        {"it is too large, or calls a function with a loop in a part of '?:', '&&' or '||'"});
  const Expr* start = take_start(*flat);
  const Type* index_type = build.types.launch_index();
  Variable* count = build.module.add(Variable{.name = "lanes", .type = index_type});
  Lanes lanes{
      .lane = build.module.add(Variable{.name = "lane", .type = index_type, .loop_scoped = true}),
      .all = {build.zero(index_type), build.variable(count)}};
  if (!plan_lockstep(build, *flat, lanes)) {
    return give_up(
        {"vectors would not gain, since items walk memory of their own, take costly "
         "branches, or store or divide in a loop that they leave at different times"});
  }
  if (!write_lockstep(build, *flat, lanes))
    return give_up({"each item keeps large arrays or pointers to its own variables across a loop"});
  remarks.add(kernel, "schedule", kernel.location,
              "CPUs run its loops in lockstep, as vectors of items");
  expand_array_copies(build, *flat);
  flat->name = kernel.name + "_in_lockstep";
  kernel.lockstep = build.module.add(std::move(*flat));

  Block& entry = kernel.entry->body;
  std::vector<const Expr*> arguments = entry.back().value->operands;
  const Expr* first = arguments.back();
  arguments.back() = build.cast(
      index_type,
      start != nullptr ? build.binary(Op::add, start, build.cast(start->type, first)) : first);
  arguments.push_back(
      build.builtin(build.module.add(Builtin{"CLK_LANES_FROM"}), index_type, {first}));
  const Location location = entry.back().location;
  entry.insert(entry.end() - 1, {.kind = Kind::evaluate,
                                 .location = location,
                                 .value = build.call(kernel.lockstep, arguments, location)});
}

}  // namespace clkc::schedule
