#include "passes/simplify/canonicalise_loops.hpp"

#include <algorithm>
#include <functional>
#include <optional>

#include "analysis/loops.hpp"
#include "analysis/usage.hpp"
#include "ir/constants.hpp"
#include "ir/walk.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

const Variable* stepped_by(const Stmt& statement) {
  const std::optional<Induction> step = as_induction(statement);
  return step ? step->variable : nullptr;
}

/// Whether the loop reads the variable for more than moving it, and stores to it once.
bool is_used_as_induction(const Stmt& loop, const Induction& step, const Usage& usage) {
  const Uses inside = Usage({loop}).of(step.variable);
  const auto reads_memory = [&](const Expr* node) {
    return node->op == Op::deref || node->op == Op::call || node->op == Op::builtin ||
           (node->variable != nullptr && usage.is_memory(node->variable));
  };
  return inside.writes == 1 && inside.reads > 1 && !usage.is_memory(step.variable) &&
         !any_statement(loop.body,
                        [&](const Stmt& each) { return each.variable == step.variable; }) &&
         is_invariant_in(loop, step.step) && !any_node(step.step, reads_memory);
}

/// `while (k != n) { sum += *p++; ++k; }` is `for (; k != n; ++k, ++p) sum += *p;`.
bool take_steps_from_body(Stmt& loop, const std::function<const Usage&()>& usage) {
  const auto is_no_step = [](const Stmt& each) { return stepped_by(each) == nullptr; };
  if (is_left_by(loop.body, Kind::continue_) || std::ranges::any_of(loop.other, is_no_step) ||
      has_jump_target(loop.body))
    return false;
  bool changed = false;
  for (std::size_t at = loop.body.size(); at-- > 0;) {
    const auto position = loop.body.begin() + static_cast<std::ptrdiff_t>(at);
    const std::optional<Induction> step = as_induction(*position);
    if (!step) continue;
    const Block rest(position + 1, loop.body.end());
    if (mentions(rest, step->variable) || mentions(loop.other, step->variable) ||
        is_left_by(rest, Kind::break_) || is_left_by(rest, Kind::goto_) ||
        !is_used_as_induction(loop, *step, usage()))
      continue;
    const bool is_tested = mentions(loop.head, step->variable);
    loop.other.insert(is_tested ? loop.other.begin() : loop.other.end(), std::move(*position));
    loop.body.erase(position);
    changed = true;
  }
  return changed;
}

/// `for (k = n; k-- > 0;)` is `for (left = n; left > 0; --left) { k = left - 1; ... }`.
bool take_step_from_test(Builder& build, Stmt& loop, const std::function<const Usage&()>& usage) {
  if (!loop.is(Kind::loop) || loop.head.size() != 3 || !loop.other.empty()) return false;
  const std::optional<Induction> step = as_induction(loop.head[1]);
  const Stmt& old = loop.head[0];
  if (!step || !step->step->is_literal() || !old.is(Kind::declare) || old.value == nullptr ||
      old.value->variable != step->variable || !loop.head[2].is(Kind::loop_condition) ||
      mentions(loop.head[2].value, step->variable) || mentions(loop.body, old.variable) ||
      has_jump_target(loop.body))
    return false;
  const Uses all = usage().of(step->variable);
  if (!step->variable->loop_scoped || all.writes != 1 || all.addresses != 0) return false;

  Variable* current =
      build.module.add(Variable{.name = step->variable->name, .type = old.value->type});
  step->variable->name += step->falls ? "_above" : "_below";
  build.rewrite(loop.body, [&](const Expr* node, bool) {
    return node->variable == step->variable ? build.variable(current) : node;
  });
  loop.body.insert(loop.body.begin(), declare(current, loop.head[1].value, loop.location));
  Stmt test = loop.head[2];
  build.rewrite(test, [&](const Expr* node, bool) {
    return node->variable == old.variable ? old.value : node;
  });
  loop.other = {loop.head[1]};
  loop.head = {std::move(test)};
  return true;
}

/// `n > k` is `k < n`.
bool put_counter_first(Builder& build, Stmt& loop) {
  const Expr*& test = loop.head.front().value;
  const auto is_counter = [&](const Expr* side) {
    return side->op == Op::variable && std::ranges::any_of(loop.other, [&](const Stmt& step) {
             return stepped_by(step) == side->variable;
           });
  };
  if (!test->is_comparison() || is_counter(test->operand(0)) || !is_counter(test->operand(1)))
    return false;
  test = build.binary(mirrored_comparison(test->op), test->operand(1), test->operand(0));
  return true;
}

/// A counter that is declared just before its loop, and used nowhere else, belongs to the loop.
void scope_to_loop(const Stmt& start, const Stmt& loop, const Usage& usage) {
  if (!start.is(Kind::declare) || start.variable != stepped_by(loop.other.front())) return;
  const Uses all = usage.of(start.variable);
  const Uses inside = Usage({loop}).of(start.variable);
  start.variable->loop_scoped |=
      all.reads == inside.reads && all.writes == inside.writes && all.addresses == 0;
}

}  // namespace

bool canonicalise_loops(Builder& build, Function& function) {
  std::optional<Usage> known;
  const auto usage = [&]() -> const Usage& {
    return known ? *known : known.emplace(function.body);
  };
  bool changed = false;
  for_each_block(function.body, [&](Block& block) {
    for (std::size_t i = 0; i < block.size(); ++i) {
      if (take_step_from_test(build, block[i], usage)) changed = true, known.reset();
      if (!block[i].is(Kind::loop) || sole_condition(block[i].head) == nullptr) continue;
      const bool took_step = take_steps_from_body(block[i], usage);
      if (took_step && i > 0) scope_to_loop(block[i - 1], block[i], usage());
      changed |= put_counter_first(build, block[i]) || took_step;
    }
  });
  return changed;
}

}  // namespace clkc::passes
