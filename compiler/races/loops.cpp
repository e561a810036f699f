// The executor's loops.
//
// In a counting loop one round stands for all: it gets a number, which each item is free to choose.
// That will not do for a loop with barriers, where all items of a group are in the same round. A
// short one of constant length is run to its end. Of any other loop the first two rounds are run,
// which shows each pair of neighbouring phases, and of one with barriers also the last.
#include <algorithm>

#include "ir/walk.hpp"
#include "races/executor.hpp"

namespace clkc::races {

using ir::Expr;
using ir::Op;
using ir::Stmt;
using Kind = Stmt::Kind;

struct Executor::LoopSummary {
  std::multiset<const ir::Variable*> changed;  // once for each store
  bool synchronises = false;
  bool leaves_early = false;
  bool continues = false;

  [[nodiscard]] bool changes(const Expr* expression) const {
    return ir::any_node(expression,
                        [&](const Expr* node) { return changed.contains(node->variable); });
  }

  /// Whether it moves one way as the counters do, so that a test on it fails only once.
  [[nodiscard]] bool moves_steadily(const Expr* node) const {
    if (!changes(node) || node->op == Op::variable) return true;
    const bool is_steady =
        node->op == Op::add || node->op == Op::subtract || node->op == Op::cast ||
        node->op == Op::multiply || node->op == Op::member || node->op == Op::pointer_add ||
        node->op == Op::logical_and || (node->is_comparison() && node->op > Op::not_equal);
    return is_steady && std::ranges::all_of(node->operands,
                                            [&](const Expr* each) { return moves_steadily(each); });
  }
};

namespace {

constexpr Int most_rounds = 1 << 20;
constexpr int few_rounds = 12;  // enough for a tree over any group

/// The test, if it is all that comes before each round.
const Expr* leading_test(const Stmt& loop) {
  const bool is_plain = loop.head.size() == 1 && loop.head.front().is(Kind::loop_condition);
  return is_plain ? loop.head.front().value : nullptr;
}

}  // namespace

Executor::LoopSummary Executor::summarise(const Stmt& loop) {
  LoopSummary summary{.leaves_early = ir::is_left_by(loop.body, Kind::break_)};
  bool writes_memory = false;
  bool has_private_pointer = false;
  for (const ir::Block* part : {&loop.head, &loop.body, &loop.other}) {
    const ir::Effects effects = ir::effects_of(*part);
    summary.synchronises |= effects.synchronises;
    writes_memory |= effects.writes_memory;
    ir::for_each_statement(*part, [&](const Stmt& each) {
      if (each.target != nullptr) summary.changed.insert(ir::root_of(each.target)->variable);
      summary.leaves_early |= each.is(Kind::return_) || each.is(Kind::goto_);
      summary.continues |= each.is(Kind::continue_);
    });
    ir::for_each_node(*part, [&](const Expr* node) {
      if (node->op == Op::address) escaped_.insert(ir::root_of(node->operand())->variable);
      has_private_pointer |= node->type->is_pointer()
                                 ? node->type->space == ir::Space::private_
                                 : node->op == Op::call && node->type->holds_pointers;
      has_private_pointer |= node->type->is_aggregate() && node->type->holds_pointers &&
                             node->op != Op::variable && node->op != Op::member;
    });
  }
  if (writes_memory && has_private_pointer)
    summary.changed.insert(escaped_.begin(), escaped_.end());
  summary.changed.erase(nullptr);
  return summary;
}

/// The value in round `round` of a variable that `step` moves evenly.
std::optional<Value> Executor::counter_at(const Stmt& step, Term round,
                                          const LoopSummary& summary) {
  if (!step.is(Kind::assign)) return std::nullopt;
  const Expr* update = step.value;
  const Expr* root = step.target;
  while (root->op == Op::member) root = root->operand();
  if ((update->op != Op::add && update->op != Op::subtract && update->op != Op::pointer_add) ||
      root->op != Op::variable || summary.changed.count(root->variable) != 1 ||
      !ir::same(update->operand(0), step.target) || summary.changes(update->operand(1))) {
    return std::nullopt;
  }
  const Value start = look_again(step.target);
  const Term amount = look_again(update->operand(1)).term;
  if (!start.term || !amount) return std::nullopt;
  const Term total = amount * round * (update->op == Op::subtract ? -1 : 1);
  if (update->op == Op::pointer_add) return moved(start, {total}, update->type->element->size);
  demand(is_within(start.term + total, range_of(update->type)));
  return Value{start.term + total};
}

/// The loop's test. `first_gap` is how far a `!=` was from failing in the first round.
Term Executor::goes_on(const Expr* test, Term first_gap) {
  if (!first_gap) return look_again(test).term;
  const Term left = look_again(test->operand(0)).term;
  const Term right = look_again(test->operand(1)).term;
  if (!left || !right) return {};
  return select(is_natural(first_gap), is_natural(left - right + -1),
                is_natural(right - left + -1));
}

/// Gives the round's number, or no term and an unchanged state if the loop does not count.
Term Executor::enter_any_round(const Stmt& loop, const LoopSummary& summary) {
  const Expr* test = leading_test(loop);
  if (summary.synchronises || summary.leaves_early || test == nullptr) return {};
  const auto is_steady = [&](const Expr* node) { return summary.moves_steadily(node); };
  Term first_gap;
  if (test->op == Op::not_equal && std::ranges::all_of(test->operands, is_steady)) {
    const Value left = look_again(test->operand(0));
    const Value right = look_again(test->operand(1));
    if (!left.term || !right.term || left.object != right.object) return {};
    first_gap = left.term - right.term;
  } else if (!is_steady(test)) {
    return {};
  }

  const Term round =
      launch_.terms.variable(uses_round, static_cast<int>(trace_.rounds.size()), {0, most_rounds});
  std::vector<std::pair<const Expr*, Value>> counters;
  for (const ir::Block* part : {&loop.other, &loop.body}) {
    if (part == &loop.body && summary.continues) break;
    for (const Stmt& step : *part) {
      if (std::optional<Value> value = counter_at(step, round, summary))
        counters.emplace_back(step.target, std::move(*value));
    }
  }
  if (counters.empty()) return {};

  assume(test, look_again(test), true);
  for (auto& [variable, value] : state_.variables) {
    if (summary.changed.contains(variable)) value = value.as_unknown();
  }
  for (const auto& [place, value] : counters) store(locate(place), place->type, value);
  Term is_late;
  if (const Term condition = goes_on(test, first_gap)) {
    assume(test, {condition}, true);
    TermMap later = {{round, round + 2}};
    is_late = is_zero(substitute(condition, later));
  }
  trace_.rounds.push_back({round, is_late});
  return round;
}

void Executor::finish_round(const Stmt& loop) {
  run(loop.body);
  for (const State& next : std::exchange(exits_.continues, {})) merge(state_, next);
  run(loop.other);
}

void Executor::iterate(const Stmt& loop) {
  run(loop.head);
  finish_round(loop);
}

/// A cheap guess, from running only the loop's own assignments.
bool Executor::has_few_rounds(const Stmt& loop) {
  const State entry = state_;
  ++quiet_;
  Term goes_on = evaluate(leading_test(loop)).term;
  for (int left = std::min(few_rounds, spare_rounds_); left > 0 && goes_on && goes_on.is(1);
       --left) {
    for (const ir::Block* part : {&loop.body, &loop.other}) {
      for (const Stmt& step : *part) {
        if (step.is(Kind::assign) && step.target->op == Op::variable &&
            ir::mentions(leading_test(loop), step.target->variable)) {
          assign(step);
        }
      }
    }
    goes_on = evaluate(leading_test(loop)).term;
  }
  --quiet_;
  state_ = entry;
  return goes_on && goes_on.is(0);
}

/// Gives false if it stopped before the loop's end.
bool Executor::run_all_rounds(const Stmt& loop) {
  while (!state_.is_dead) {
    const Term goes_on = look_again(leading_test(loop)).term;
    if (goes_on && goes_on.is(0)) break;
    if (!goes_on || !goes_on.is(1) || spare_rounds_ == 0) return false;
    --spare_rounds_;
    finish_round(loop);
  }
  return true;
}

/// Runs a round with all that the loop changes unknown. What is still known of it holds for the
/// last round, which shares a phase with the code after the loop.
void Executor::run_last_round(const Stmt& loop, const State& entry) {
  const State after = std::exchange(state_, entry);
  assume(leading_test(loop), look_again(leading_test(loop)), true);
  state_.variables = after.variables;
  finish_round(loop);
  state_ = after;
}

void Executor::run_some_rounds(const Stmt& loop, const LoopSummary& summary) {
  // A counter that starts from a loaded value walks through a segment of the item's own.
  for (auto& [variable, value] : state_.variables) {
    if (!summary.changed.contains(variable)) continue;
    for (Value::Part& part : value.parts) part.value.has_own_part |= part.value.is_loaded;
  }
  const State entry = state_;
  const std::size_t exits_before = exits_.far();
  const Term round = enter_any_round(loop, summary);
  iterate(loop);
  if (!round) iterate(loop);

  // What the loop leaves depends on all that its rounds read, but not on any one round's number.
  TermMap some_round;
  if (round) some_round[round] = number(1);
  State last = std::exchange(state_, entry);
  for (auto& [variable, value] : state_.variables) {
    if (!summary.changed.contains(variable)) continue;
    value = value.mixed_with(last.variables[variable]);
    value.hides_test |= summary.leaves_early;
    for (Term& input : value.inputs) input = substitute(input, some_round);
  }
  if (exits_.far() != exits_before) guard(Guard::opaque);
  if (!summary.synchronises) return;
  ++phase_;
  if (!summary.leaves_early && leading_test(loop) != nullptr) run_last_round(loop, entry);
}

void Executor::loop(const Stmt& statement) {
  const LoopSummary summary = summarise(statement);
  std::vector<State> outer_breaks = std::exchange(exits_.breaks, {});
  std::vector<State> outer_continues = std::exchange(exits_.continues, {});
  ++loop_depth_;
  const bool is_short = summary.synchronises && !summary.leaves_early &&
                        leading_test(statement) != nullptr && has_few_rounds(statement);
  if (!is_short || !run_all_rounds(statement)) run_some_rounds(statement, summary);
  --loop_depth_;
  exits_.breaks = std::move(outer_breaks);
  exits_.continues = std::move(outer_continues);
}

}  // namespace clkc::races
