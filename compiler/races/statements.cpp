// The executor's statements and branches.
#include <algorithm>

#include "ir/walk.hpp"
#include "races/executor.hpp"

namespace clkc::races {

using ir::Expr;
using ir::Op;
using ir::Stmt;
using Kind = Stmt::Kind;

Executor::Executor(const ir::Kernel& kernel, Launch& launch)
    : kernel_(kernel), launch_(launch), state_{{number(1), number(1)}} {}

Trace Executor::run() {
  trace_.passes_asserts = number(1);
  state_.variables[&result_] = {};
  for (const ir::Variable* object : kernel_.assembled) state_.variables[object] = {};
  for (std::size_t d = 0; d < kernel_.entry->parameters.size(); ++d) {
    const ir::Variable* index = kernel_.entry->parameters[d];
    state_.variables[index].set_part(0, index->type, {launch_.dimensions[d].id});
    demand(is_within(launch_.dimensions[d].id, range_of(index->type)));
  }
  run(kernel_.entry->body);
  order_accesses();
  launch_.take_samples();
  return std::move(trace_);
}

/// Notes the user's own line that led to the code.
void Executor::move_to(ir::Location location) {
  while (location.in_library && location.inlined_at != nullptr)
    location = location.inlined_at->location;
  if (!location.in_library) here_ = location;
}

void Executor::demand(Term condition) {
  state_.reach.is_defined = both(state_.reach.is_defined, condition);
}

void Executor::guard(Guard level) {
  state_.reach.guard = std::max(state_.reach.guard, level);
  state_.branch = ++branches_;
}

void Executor::assume(const Expr* test, const Value& outcome, bool holds) {
  Reach& reach = state_.reach;
  if (outcome.term) {
    reach.condition = both(reach.condition, holds ? outcome.term : is_zero(outcome.term));
    state_.is_dead |= reach.condition.is(0);
    return;
  }
  if (test->op == Op::logical_not) return assume(test->operand(), outcome, !holds);
  if (test->op == (holds ? Op::logical_and : Op::logical_or)) {
    for (const Expr* part : test->operands) assume(part, look_again(part), holds);
    return;
  }
  const bool orders = test->is_comparison() && test->op > Op::not_equal;
  const bool orders_floats = orders && test->operand()->type->is_floating();
  if (outcome.hides_test || (!outcome.is_loaded && !orders_floats)) return guard(Guard::opaque);
  // Two bounds on data, or data as a bound on the item, may leave just one.
  Guard level =
      orders && outcome.is_loaded && (reach.guard == Guard::none || reach.data_test == test)
          ? Guard::ordered_data
          : Guard::other_data;
  for (std::size_t i = 0; orders && i < test->operands.size(); ++i) {
    const Value side = look_again(test->operand(i));
    const auto varies = [](Term term) { return term && term.uses(uses_item); };
    if (varies(side.term)) level = Guard::other_data;
    if (std::ranges::count_if(side.inputs, varies) > 1)
      level = std::max(level, Guard::derived_data);
  }
  guard(level);
  state_.reach.data_test = test;
}

/// `test` holds on the path of `into` and not on the other. It may be left out.
void Executor::merge(State& into, const State& other, const Value& test) {
  if (other.is_dead) return;
  if (into.is_dead) {
    into = other;
    return;
  }
  const bool is_exact = into.branch == other.branch;
  std::erase_if(into.variables,
                [&](const auto& each) { return !other.variables.contains(each.first); });
  budget_ -= static_cast<std::int64_t>(into.variables.size() / 4);
  Value choice = test;
  if (!test.term && is_exact) choice = {into.reach.condition};
  if (!test.term && into.reach.condition != other.reach.condition) choice.hides_test = true;
  for (auto& [variable, value] : into.variables)
    value = chosen(choice, value, other.variables.at(variable));
  into.reach.condition = either(into.reach.condition, other.reach.condition);
  into.reach.is_defined = both(into.reach.is_defined, other.reach.is_defined);
  into.reach.guard = std::max(into.reach.guard, other.reach.guard);
  if (!is_exact) into.branch = ++branches_;
}

/// After a construct that every path leaves in the end, as many items go on as came in.
void Executor::rejoin(const State& entry, std::vector<State>& exits) {
  for (const State& exit : std::exchange(exits, {})) merge(state_, exit);
  state_.reach = entry.reach;
  state_.branch = entry.branch;
  state_.is_dead |= entry.is_dead;
}

void Executor::branch(const Stmt& statement) {
  const Value test = evaluate(statement.value);
  const State entry = state_;
  const std::size_t exits_before = exits_.all();
  assume(statement.value, test, false);
  State skipped = std::exchange(state_, entry);
  assume(statement.value, test, true);
  run(statement.body);
  State taken = std::exchange(state_, std::move(skipped));
  run(statement.other);
  merge(taken, state_, test);
  state_ = std::move(taken);
  if (exits_.all() != exits_before || state_.is_dead) return;
  state_.reach = entry.reach;
  state_.branch = entry.branch;
}

void Executor::choose_case(const Stmt& statement) {
  const Term value = evaluate(statement.value).term;
  const State entry = state_;
  const std::size_t exits_before = exits_.far() + exits_.continues.size();
  std::vector<State> outer_breaks = std::exchange(exits_.breaks, {});
  const auto matches = [&](const Stmt& label) {
    return is_zero(value - wrap(number(label.value->bits), range_of(statement.value->type)));
  };
  Term is_default = number(1);
  for (const Stmt& label : statement.body) {
    if (label.is(Kind::case_) && label.value != nullptr && value)
      is_default = both(is_default, is_zero(matches(label)));
  }
  const auto entered = [&](Term condition) {
    State state = entry;
    state.reach.condition = both(state.reach.condition, condition);
    state.is_dead = state.reach.condition.is(0);
    if (!value) {
      state.reach.guard = Guard::opaque;
      state.branch = ++branches_;
    }
    return state;
  };
  state_.is_dead = true;
  bool has_default = false;
  for (const Stmt& each : statement.body) {
    if (!each.is(Kind::case_)) {
      if (ir::is_jump_target(each)) budget_ = -1;
      run(each);
      continue;
    }
    has_default |= each.value == nullptr;
    merge(state_, entered(each.value != nullptr && value ? matches(each) : is_default));
  }
  if (!has_default) exits_.breaks.push_back(entered(is_default));
  if (exits_.far() + exits_.continues.size() == exits_before) rejoin(entry, exits_.breaks);
  for (const State& exit : std::exchange(exits_.breaks, std::move(outer_breaks)))
    merge(state_, exit);
}

void Executor::run(const Stmt& statement) {
  if (statement.is(Kind::declare)) state_.variables[statement.variable] = {};
  if (state_.is_dead || budget_ < 0) return;
  move_to(statement.location);
  const auto leave = [&](std::vector<State>& exits) {
    exits.push_back(state_);
    state_.is_dead = true;
  };
  switch (statement.kind) {
    case Kind::declare:
      return declare(statement);
    case Kind::return_:
      if (statement.value != nullptr) {
        const Value value = evaluate(statement.value);
        store({number(0), &result_}, statement.value->type, value);
      }
      return leave(exits_.returns);
    case Kind::assign:
      return assign(statement);
    case Kind::evaluate:
      evaluate(statement.value);
      return;
    case Kind::loop_condition:
      return assume(statement.value, evaluate(statement.value), true);
    case Kind::if_:
      return branch(statement);
    case Kind::loop:
      return loop(statement);
    case Kind::switch_:
      return choose_case(statement);
    case Kind::break_:
      return leave(exits_.breaks);
    case Kind::continue_:
      return leave(exits_.continues);
    case Kind::goto_:
      return jump(statement.text);
    case Kind::fail:
      if (state_.reach.guard == Guard::none)
        trace_.passes_asserts = both(trace_.passes_asserts, is_zero(state_.reach.condition));
      state_.is_dead = true;
      return;
    default:
      budget_ = -1;  // a label in the middle of a switch
  }
}

void Executor::run(const ir::Block& block) {
  const Reach reach = state_.reach;
  const int branch = state_.branch;
  const std::size_t exits_before = exits_.all();
  for (const Stmt& statement : block) {
    if (!statement.is(Kind::label)) {
      run(statement);
      continue;
    }
    land(statement.text);
    // If no path has left the block, as many items are here as came in.
    if (exits_.all() != exits_before || state_.is_dead) continue;
    state_.reach.condition = reach.condition;
    state_.reach.guard = reach.guard;
    state_.branch = branch;
  }
}

}  // namespace clkc::races
