#include "schedule/nest.hpp"

#include "analysis/loops.hpp"
#include "analysis/prover.hpp"
#include "analysis/usage.hpp"
#include "ir/clone.hpp"
#include "ir/walk.hpp"
#include "passes/simplify/expand_array_copies.hpp"
#include "passes/simplify/remove_dead_code.hpp"
#include "schedule/flatten.hpp"
#include "schedule/mark_loops.hpp"
#include "schedule/name_updates.hpp"
#include "schedule/normalise_loops.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

bool hides_address(const Expr* node) {
  return (node->op == Op::builtin && node->builtin->name == "clk_from_private") ||
         (node->op == Op::cast && node->operand()->type->is_pointer());
}

/// False if the function rules out a nest.
bool note_obstacles(const Function& function, Nest& nest) {
  Obstacle fatal;
  const auto note = [&](bool& flag, Obstacle obstacle) {
    flag = true;
    if (nest.obstacle.what == nullptr) nest.obstacle = obstacle;
  };
  for_each_statement(function.body, [&](const Stmt& each) {
    if (each.is(Kind::fail)) note(nest.may_fail, {"it may fail here", each.location});
    if (each.is(Kind::label)) fatal = {"it uses goto", each.location};
  });
  for_each_node(function.body, [&](const Expr* node) {
    if (is_unproved(node))
      note(nest.may_fail, {"a launch cannot prove this access in range", node->location});
    if (hides_address(node)) fatal = {"it may keep a variable's address as a number"};
    if (node->op != Op::builtin) return;
    if (node->builtin->name == "printf") note(nest.has_effects, {"it prints", node->location});
    if (node->builtin->atomic) note(nest.has_effects, {"it uses atomics", node->location});
  });
  if (nest.obstacle.what == nullptr) nest.obstacle = fatal;
  return fatal.what == nullptr;
}

/// `subspan` tests its count for `dynamic_extent`, which is -1 to a signed size.
void assume_sizes_are_counts(Table& table, Function& flat) {
  const ClosedForms forms(table.build, table.kernel, flat, false);
  for_each_block(flat.body, [&](Block& block) {
    for (std::size_t at = 1; at < block.size(); ++at) {
      const Stmt& before = block[at - 1];
      const bool is_new = before.is(Kind::declare) && before.value != nullptr &&
                          before.variable == count_replaced_by(block[at]);
      const Expr* count = is_new ? forms.of(before.value) : nullptr;
      if (count != nullptr && table.assume_not_negative(count))
        block.erase(block.begin() + static_cast<std::ptrdiff_t>(at--));
    }
  });
}

/// So that the pointer in an iterator or a span is seen as a formula.
void take_records_apart(Builder& build, const Kernel& kernel, Function& flat) {
  const ClosedForms forms(build, kernel, flat, false);
  build.rewrite(flat.body, [&](const Expr* node, bool is_value) {
    const bool is_member = is_value && node->op == Op::member && is_constant_path(node);
    return is_member ? forms.with_indexes_written_out(node) : node;
  });
}

}  // namespace

Nest make_nest(Table& table) {
  Builder& build = table.build;
  const Kernel& kernel = table.kernel;
  Nest nest;
  for (const Function* function : reachable_functions({kernel.item})) {
    if (!note_obstacles(*function, nest)) return nest;
  }
  nest.flat = flatten(build, *kernel.item, nest.fails_otherwise);
  if (!nest.flat) {
    if (nest.obstacle.what == nullptr)
      nest.obstacle = {"it is too large, or returns from a switch"};
    return nest;
  }
  assume_sizes_are_counts(table, *nest.flat);
  name_updates(build, *nest.flat);
  take_records_apart(build, kernel, *nest.flat);
  nest.fails_otherwise |= normalise_loops(build, kernel, *nest.flat);
  tidy_nest(build, *nest.flat);
  mark_loops_of(*nest.flat);
  return nest;
}

std::optional<NormalLoop> as_normal_loop(const Block& block, const Stmt& loop) {
  const std::optional<CountedLoop> counted = as_counted_loop(loop);
  const Expr* first =
      counted && &loop != &block.front() ? first_value(*(&loop - 1), *counted) : nullptr;
  if (first == nullptr || counted->test != Op::less || counted->counter->op != Op::variable ||
      !first->type->is_integer() || first->type->size < 4 || is_left_by(loop.body, Kind::break_))
    return std::nullopt;
  return NormalLoop{counted->counter->variable, first, counted->limit};
}

const Expr* trips_of(Builder& build, const ClosedForms& forms, const NormalLoop& loop) {
  const Expr* first = forms.of(loop.first);
  const Expr* limit = forms.of(loop.limit);
  if (first == nullptr || limit == nullptr) return nullptr;
  return build.binary(Op::subtract, limit, build.cast(limit->type, first));
}

Function* as_item(Builder& build, const Kernel& kernel, Function flat, const char* suffix) {
  tidy_nest(build, flat);
  flat.name = kernel.name + "_" + suffix;
  flat.written_parameters.clear();
  flat.effects = effects_of(flat.body);
  return build.module.add(std::move(flat));
}

void write_out_indexes(Builder& build, const ClosedForms& forms, Function& flat) {
  build.rewrite(flat.body, [&](const Expr* node, bool) {
    return node->op == Op::deref && is_global_access(node)
               ? build.with_operands(node, {forms.with_indexes_written_out(node->operand())})
               : node;
  });
  tidy_nest(build, flat);
}

Function with_plain_addresses(Builder& build, const Kernel& kernel, const Function& flat) {
  Function copy = clone(build, flat);
  write_out_indexes(build, ClosedForms(build, kernel, copy, true), copy);
  return copy;
}

void tidy_nest(Builder& build, Function& flat) {
  while (passes::remove_dead_code(flat)) {
  }
  passes::expand_array_copies(build, flat);
}

Block tidied(Builder& build, Block code) {
  Function whole{.body = std::move(code)};
  tidy_nest(build, whole);
  return std::move(whole.body);
}

Block without_unused_declarations(Block block) {
  for (std::size_t removed = 1; removed != 0;) {
    const Usage usage(block);
    const auto is_unused = [&](const Stmt& each) {
      if (!each.is(Kind::declare)) return false;
      const Uses uses = usage.of(each.variable);
      return uses.reads + uses.writes + uses.addresses == 0 &&
             !any_node(each.value, has_side_effects);
    };
    removed = 0;
    for_each_block(block, [&](Block& nested) { removed += std::erase_if(nested, is_unused); });
  }
  return block;
}

const Expr* substituted(Builder& build, const Expr* value, const Variable* variable,
                        const Expr* replacement) {
  return build.rewrite(value, true, [&](const Expr* node, bool) {
    return node->variable == variable ? build.cast(node->type, replacement) : node;
  });
}

}  // namespace clkc::schedule
