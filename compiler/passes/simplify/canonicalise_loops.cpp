#include "passes/simplify/canonicalise_loops.hpp"

#include <algorithm>
#include <functional>
#include <optional>
#include <ranges>

#include "analysis/loops.hpp"
#include "analysis/usage.hpp"
#include "ir/constants.hpp"
#include "ir/walk.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

using LazyUsage = std::function<const Usage&()>;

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

/// `while (k != n) { sum += *p++; ++k; }` is `for (; k != n; ++k, ++p) sum += *p;`. What follows a
/// step and uses its variable, as in `{ --k; sum += x[k]; }`, gets a copy that is a step ahead.
bool take_steps_from_body(Builder& build, Stmt& loop, const LazyUsage& usage) {
  const auto is_no_step = [](const Stmt& each) { return stepped_by(each) == nullptr; };
  if (std::ranges::any_of(loop.other, is_no_step) || has_jump_target(loop.body)) return false;
  bool changed = false;
  for (std::size_t at = loop.body.size(); at-- > 0;) {
    const auto position = loop.body.begin() + static_cast<std::ptrdiff_t>(at);
    const std::optional<Induction> step = as_induction(*position);
    if (!step) continue;
    Block rest(position + 1, loop.body.end());
    if (is_left_by(Block(loop.body.begin(), position), Kind::continue_) ||
        mentions(loop.other, step->variable) || is_left_by(rest, Kind::break_) ||
        is_left_by(rest, Kind::goto_) || !is_used_as_induction(loop, *step, usage()))
      continue;
    const bool is_tested = mentions(loop.head, step->variable);
    loop.other.insert(is_tested ? loop.other.begin() : loop.other.end(), *position);
    if (mentions(rest, step->variable)) {
      Variable* ahead = build.module.add(
          Variable{.name = step->variable->name + "_next", .type = step->variable->type});
      build.rewrite(rest, [&](const Expr* node, bool) {
        return node->variable == step->variable ? build.variable(ahead) : node;
      });
      *position = declare(ahead, position->value, position->location);
      std::ranges::move(rest, position + 1);
    } else {
      loop.body.erase(position);
    }
    changed = true;
  }
  return changed;
}

/// `for (...; before = k++) ...` is `for (...; ++k) { ...; before = k; }`.
bool take_copy_from_step(Stmt& loop, const LazyUsage& usage) {
  Block& step = loop.other;
  const auto copies = [](const Stmt& each, const Variable* from) {
    return from != nullptr && each.value != nullptr && each.value->variable == from &&
           stored_by(each) != from && (each.is(Kind::declare) || each.target->op == Op::variable);
  };
  if (step.size() < 2 || !(step[0].is(Kind::declare) || step[0].is(Kind::assign)) ||
      !copies(step[0], stepped_by(step[1])) || is_left_by(loop.body, Kind::continue_))
    return false;
  if (step[0].is(Kind::declare)) {
    if (step.size() != 3 || !step[2].is(Kind::assign) || !copies(step[2], step[0].variable) ||
        usage().of(step[0].variable).reads != 1 || mentions(step[1].value, stored_by(step[2])) ||
        usage().is_memory(stored_by(step[2])))
      return false;
    step[0] = assign(step[2].target, step[0].value, step[2].location);
    step.pop_back();
  }
  loop.body.push_back(std::move(step.front()));
  step.erase(step.begin());
  return true;
}

/// `for (k = n; k-- > 0;)` is `for (left = n; left > 0; --left) { k = left - 1; ... }`.
bool take_step_from_test(Builder& build, Stmt& loop,
                         const std::function<bool(const Variable*)>& is_new,
                         const LazyUsage& usage) {
  if (!loop.is(Kind::loop) || loop.head.size() != 3 || !loop.other.empty()) return false;
  const std::optional<Induction> step = as_induction(loop.head[1]);
  const Stmt& old = loop.head[0];
  if (!step || !step->step->is_literal() || !old.is(Kind::declare) || old.value == nullptr ||
      old.value->variable != step->variable || !loop.head[2].is(Kind::loop_condition) ||
      mentions(loop.head[2].value, step->variable) || mentions(loop.body, old.variable) ||
      has_jump_target(loop.body))
    return false;
  const Uses all = usage().of(step->variable);
  // The last test moves it once more, so nothing may read it afterwards.
  if (!is_new(step->variable) || all.reads != Usage({loop}).of(step->variable).reads ||
      all.writes != 1 || all.addresses != 0)
    return false;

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

/// `for (;;) { if (k >= n) break; ... }` is `while (k < n) ...`.
bool take_test_from_body(Builder& build, Stmt& loop) {
  if (!loop.head.empty() || loop.body.empty() || has_statement(loop.other, Kind::loop_condition))
    return false;
  const Stmt& guard = loop.body.front();
  if (!guard.is(Kind::if_) || !guard.other.empty() || guard.body.size() != 1 ||
      !guard.body.front().is(Kind::break_))
    return false;
  loop.head = {{.kind = Kind::loop_condition,
                .location = guard.location,
                .value = build.unary(Op::logical_not, guard.value)}};
  loop.body.erase(loop.body.begin());
  return true;
}

/// Writes the temporaries of `k < std::min(first + 8, n)` out in the test.
bool fold_head(Builder& build, Stmt& loop) {
  constexpr std::uint32_t heaviest_test = 60;
  const auto is_costly = [](const Expr* node) {
    return node->op == Op::call || node->op == Op::address || node->op == Op::bounded ||
           node->op == Op::aggregate || has_side_effects(node);
  };
  if (loop.head.size() < 2 || !loop.head.back().is(Kind::loop_condition)) return false;
  const Expr* test = loop.head.back().value;
  for (const Stmt& each : loop.head | std::views::reverse | std::views::drop(1)) {
    if (!each.is(Kind::declare) || each.value == nullptr || !each.variable->temporary ||
        any_node(each.value, is_costly) || any_node(test, is_costly) ||
        mentions(loop.body, each.variable) || mentions(loop.other, each.variable))
      return false;
    test = build.rewrite(test, true, [&](const Expr* node, bool) {
      return node->variable == each.variable ? each.value : node;
    });
    if (test->weight > heaviest_test) return false;
  }
  loop.head.erase(loop.head.begin(), loop.head.end() - 1);
  loop.head.front().value = test;
  return true;
}

/// Whether the statement before a loop gives its counter a value that can be rewritten.
bool declares(const Stmt* before, const Variable* counter) {
  return before != nullptr && before->variable == counter && before->value != nullptr &&
         before->value->op != Op::call && !has_side_effects(before->value);
}

/// `k = n; while (--k >= 0)` is `for (k = n - 1; k >= 0; --k)`.
bool step_before_loop(Builder& build, Stmt* before, Stmt& loop) {
  const std::optional<Induction> step =
      loop.head.size() == 2 && loop.other.empty() ? as_induction(loop.head.front()) : std::nullopt;
  if (!step || !step->step->is_literal() || !declares(before, step->variable) ||
      !loop.head.back().is(Kind::loop_condition) || has_jump_target(loop.body))
    return false;
  before->value = build.rewrite(loop.head.front().value, true, [&](const Expr* node, bool) {
    return node->variable == step->variable ? before->value : node;
  });
  loop.other = {loop.head.front()};
  loop.head.erase(loop.head.begin());
  return true;
}

/// From a small start, `k + 1 < n` is `k < max(n, 1) - 1`.
bool isolate_counter(Builder& build, const Stmt* before, Stmt& loop, const LazyUsage& usage) {
  const Expr*& test = loop.head.front().value;
  const Expr* sum = test->op == Op::less || test->op == Op::less_equal ? test->operand() : nullptr;
  const auto is_small = [](const Expr* node) {
    return node->is_literal() && node->bits <= INT16_MAX;
  };
  if (sum == nullptr || sum->op != Op::add || !sum->type->is_integer() ||
      !is_small(sum->operand(1)) || sum->operand(1)->is_literal(0) ||
      sum->operand()->variable == nullptr || !declares(before, sum->operand()->variable) ||
      !is_small(before->value) || usage().is_memory(before->variable))
    return false;
  const std::vector<Induction> moving = inductions_of(loop);
  const auto step = std::ranges::find(moving, before->variable, &Induction::variable);
  if (step == moving.end() || step->falls || !is_small(step->step) ||
      (!sum->type->is_signed && sum->type->size < 8 &&
       (test->op != Op::less || !step->step->is_literal(1))) ||
      !is_steady_in(loop, test->operand(1), usage()))
    return false;
  const Expr* gap =
      build.literal(sum->type, sum->operand(1)->bits - (test->op == Op::less ? 0 : 1));
  const Expr* limit = gap->is_literal(0)
                          ? test->operand(1)
                          : build.binary(Op::subtract, build.larger(test->operand(1), gap), gap);
  test = build.binary(Op::less, sum->operand(), limit);
  return true;
}

/// `for (short k = 0; k < n; ++k)` counts in an `int`, if no `n` of its type could make `k` wrap.
bool widen_counter(Builder& build, Stmt* before, Stmt& loop, const LazyUsage& usage) {
  const Expr* test = loop.head.front().value;
  if (test->op != Op::less || test->operand()->op != Op::cast || loop.other.size() != 1)
    return false;
  const Expr* wide = test->operand();
  const Expr* narrow = wide->operand();
  Variable* counter = narrow->variable;
  if (counter == nullptr || !narrow->type->is_integer() || narrow->type->size >= 4 ||
      wide->type != build.types.i32() || !declares(before, counter) || has_jump_target(loop.body))
    return false;
  const Expr* limit = test->operand(1);
  const bool fits = limit->op == Op::cast
                        ? preserves_value(limit->operand()->type, narrow->type)
                        : same(build.cast(wide->type, build.cast(narrow->type, limit)), limit);
  const Expr* next = build.binary(Op::add, wide, build.literal(wide->type, 1));
  const Uses all = usage().of(counter);
  if (!fits || !same(loop.other.front().target, narrow) ||
      !same(loop.other.front().value, build.cast(narrow->type, next)) || all.writes != 1 ||
      all.addresses != 0 || all.reads != Usage({loop}).of(counter).reads)
    return false;

  before->variable = build.module.add(Variable(*counter));
  before->variable->type = wide->type;
  before->value = build.cast(wide->type, before->value);
  const Expr* widened = build.variable(before->variable);
  loop.other = {assign(widened, next, loop.other.front().location)};
  const std::function<const Expr*(const Expr*)> replaced = [&](const Expr* node) {
    if (node == nullptr) return node;
    const bool is_converted = node->op == Op::cast && node->operand()->variable == counter;
    if (is_converted || node->variable == counter) return build.cast(node->type, widened);
    std::vector<const Expr*> operands = node->operands;
    std::ranges::transform(operands, operands.begin(), replaced);
    return build.with_operands(node, std::move(operands));
  };
  for (Block* part : {&loop.head, &loop.body, &loop.other}) {
    for_each_statement(*part, [&](Stmt& each) {
      each.target = replaced(each.target), each.value = replaced(each.value);
    });
  }
  return true;
}

/// `n > k` is `k < n`, and so is `n - k > 0` if it has a sign.
bool put_counter_first(Builder& build, Stmt& loop) {
  const Expr*& test = loop.head.front().value;
  if (test->is_comparison() && test->operand(0)->op == Op::subtract &&
      test->operand(0)->type->is_integer() && test->operand(0)->type->is_signed &&
      test->operand(1)->is_literal(0) && !is_invariant_in(loop, test)) {
    test = build.binary(test->op, test->operand(0)->operand(0), test->operand(0)->operand(1));
    return true;
  }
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
void scope_to_loop(const Stmt& start, const Stmt& loop, const LazyUsage& usage) {
  if (!start.is(Kind::declare) || start.variable->loop_scoped ||
      start.variable != stepped_by(loop.other.front()))
    return;
  const Uses all = usage().of(start.variable);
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
      Stmt& loop = block[i];
      if (!loop.is(Kind::loop)) continue;
      Stmt* const before = i > 0 ? &block[i - 1] : nullptr;
      const auto is_new = [&](const Variable* variable) {
        return std::ranges::count(block, variable, &Stmt::variable) != 0 ||
               (&block == &function.body && variable->is_automatic());
      };
      if (take_test_from_body(build, loop) || fold_head(build, loop) ||
          take_step_from_test(build, loop, is_new, usage) || step_before_loop(build, before, loop))
        changed = true, known.reset();
      if (sole_condition(loop.head) == nullptr) continue;
      if (take_copy_from_step(loop, usage)) changed = true, known.reset();
      if (take_steps_from_body(build, loop, usage)) changed = true, known.reset();
      if (before != nullptr && !loop.other.empty()) scope_to_loop(*before, loop, usage);
      if (put_counter_first(build, loop) || isolate_counter(build, before, loop, usage) ||
          widen_counter(build, before, loop, usage))
        changed = true, known.reset();
    }
  });
  return changed;
}

}  // namespace clkc::passes
