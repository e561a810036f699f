#include "passes/simplify/canonicalise_loops.hpp"

#include <algorithm>
#include <optional>

#include "analysis/usage.hpp"
#include "ir/constants.hpp"
#include "ir/walk.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

/// The variable that the statement moves by a constant; else null.
const Variable* stepped_by(const Stmt& statement) {
  if (!statement.is(Kind::assign) || statement.target->op != Op::variable) return nullptr;
  const Expr* next = statement.value;
  const bool adds = next->op == Op::add || next->op == Op::subtract || next->op == Op::pointer_add;
  return adds && !next->type->is_floating() && same(next->operand(0), statement.target) &&
                 next->operand(1)->is_literal()
             ? statement.target->variable
             : nullptr;
}

/// `while (k != n) { ...; ++k; }` is `for (; k != n; ++k) { ... }`.
bool take_step_from_body(Stmt& loop, const Expr* test) {
  if (!loop.other.empty() || loop.body.empty() || is_left_by(loop.body, Kind::continue_))
    return false;
  const Variable* counter = stepped_by(loop.body.back());
  if (counter == nullptr || !mentions(test, counter)) return false;
  loop.other.push_back(std::move(loop.body.back()));
  loop.body.pop_back();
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
  std::optional<Usage> usage;
  bool changed = false;
  for_each_block(function.body, [&](Block& block) {
    for (std::size_t i = 0; i < block.size(); ++i) {
      const Expr* test = block[i].is(Kind::loop) ? sole_condition(block[i].head) : nullptr;
      if (test == nullptr) continue;
      const bool took_step = take_step_from_body(block[i], test);
      if (took_step && !usage) usage.emplace(function.body);
      if (took_step && i > 0) scope_to_loop(block[i - 1], block[i], *usage);
      changed |= put_counter_first(build, block[i]) || took_step;
    }
  });
  return changed;
}

}  // namespace clkc::passes
