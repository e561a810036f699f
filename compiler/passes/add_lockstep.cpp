#include "passes/add_lockstep.hpp"

#include "ir/walk.hpp"
#include "passes/expand_array_copies.hpp"
#include "passes/lockstep_flatten.hpp"
#include "passes/lockstep_plan.hpp"
#include "passes/lockstep_writer.hpp"

namespace clkc::passes {

using namespace ir;
using Kind = Stmt::Kind;

namespace {

/// Checks that the launch cannot prove, printing, and whatever could hide a private address.
bool rules_out_lockstep(const Expr* node) {
  if (is_unproved(node)) return true;
  if (node->op == Op::cast) return node->operand()->type->is_pointer();
  return node->op == Op::builtin && (node->builtin->atomic || node->builtin->name == "printf" ||
                                     node->builtin->name == "clk_from_private");
}

bool is_candidate(const Kernel& kernel) {
  bool has_loop = false;
  for (const Function* function : reachable_functions({kernel.item})) {
    has_loop |= any_statement(function->body, is_long_loop);
    if (any_node(function->body, rules_out_lockstep) ||
        any_statement(function->body,
                      [](const Stmt& each) { return each.is(Kind::fail) || each.is(Kind::label); }))
      return false;
  }
  return has_loop && !kernel.grouped;
}

}  // namespace

void add_lockstep(Builder& build, Kernel& kernel) {
  if (!is_candidate(kernel)) return;
  std::optional<Function> flat = flatten(build, *kernel.item);
  if (!flat) return;
  const Type* index_type = build.types.launch_index();
  Variable* count = build.module.add(Variable{.name = "lanes", .type = index_type});
  Lanes lanes{
      .lane = build.module.add(Variable{.name = "lane", .type = index_type, .loop_scoped = true}),
      .all = {build.zero(index_type), build.variable(count)}};
  if (!plan_lockstep(build, *flat, lanes) || !write_lockstep(build, *flat, lanes)) return;
  expand_array_copies(build, *flat);
  flat->name = kernel.name + "_in_lockstep";
  kernel.lockstep = build.module.add(std::move(*flat));

  Block& entry = kernel.entry->body;
  std::vector<const Expr*> arguments = entry.back().value->operands;
  const Expr* first = arguments.back();
  arguments.back() = build.cast(index_type, first);
  arguments.push_back(
      build.builtin(build.module.add(Builtin{"CLK_LANES_FROM"}), index_type, {first}));
  const Location location = entry.back().location;
  entry.insert(entry.end() - 1, {.kind = Kind::evaluate,
                                 .location = location,
                                 .value = build.call(kernel.lockstep, arguments, location)});
}

}  // namespace clkc::passes
