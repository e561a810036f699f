// The executor's control flow.
#include <algorithm>

#include "ir/walk.hpp"
#include "races/executor.hpp"

namespace clkc::races {

using ir::Expr;
using ir::Op;
using ir::Stmt;
using Kind = Stmt::Kind;

namespace {

Value merged(const Value& first, const Value& second, const std::optional<z3::expr>& is_first,
             const Value& test) {
  if (first.term && second.term && first.object == second.object &&
      z3::eq(first.term->get_sort(), second.term->get_sort())) {
    if (z3::eq(*first.term, *second.term)) return first;
    if (is_first) return {z3::ite(*is_first, *first.term, *second.term), first.object};
  }
  Value result =
      Value{first.term, {}, {}, first.inputs, first.is_loaded, first.has_own_part}.mixed_with(
          {second.term, {}, {}, second.inputs, second.is_loaded, second.has_own_part});
  for (const auto& [offset, part] : first.parts) {
    const auto other =
        std::ranges::find(second.parts, offset, &std::pair<std::uint64_t, Value>::first);
    result.parts.emplace_back(offset, other != second.parts.end()
                                          ? merged(part, other->second, is_first, test)
                                          : part.as_unknown());
  }
  const bool differs = first.term || second.term || first.inputs.size() != second.inputs.size();
  return differs && first.parts.empty() ? result.mixed_with(test) : result;
}

template <class Visit>
void for_each_part(const Stmt& loop, const Visit& visit) {
  for (const ir::Block* part : {&loop.head, &loop.body, &loop.other})
    ir::for_each_statement(*part, visit);
}

}  // namespace

Executor::Executor(z3::context& context, const ir::Kernel& kernel, const Geometry& geometry)
    : context_(context), kernel_(kernel), geometry_(geometry), state_{{context.bool_val(true)}} {}

Trace Executor::run() {
  state_.variables[&result_] = {};
  for (const ir::Variable* object : kernel_.assembled) state_.variables[object] = {};
  for (std::size_t d = 0; d < kernel_.entry->parameters.size(); ++d) {
    const ir::Variable* index = kernel_.entry->parameters[d];
    state_.variables[index].parts = {{0, {resized(geometry_.id[d], false, index->type->bits())}}};
  }
  run(kernel_.entry->body);
  return std::move(trace_);
}

void Executor::guard(Guard level) {
  state_.reach.guard = std::max(state_.reach.guard, level);
  state_.branch = ++branches_;
}

void Executor::assume(const Expr* test, bool holds) {
  if (test->op == Op::logical_not) return assume(test->operand(), !holds);
  if (test->op == (holds ? Op::logical_and : Op::logical_or)) {
    assume(test->operand(0), holds);
    return assume(test->operand(1), holds);
  }
  ++quiet_;
  const Value outcome = budget_ > 0 ? evaluate(test) : Value{};
  --quiet_;
  if (outcome.term) {
    state_.reach.condition =
        state_.reach.condition && (holds ? *outcome.term != 0 : *outcome.term == 0);
    return;
  }
  const bool orders = test->is_comparison() && test->op > Op::not_equal;
  guard(!outcome.is_loaded ? Guard::opaque : orders ? Guard::ordered_data : Guard::other_data);
}

/// `test` is what chose between the two, if it is not among the terms.
void Executor::merge(State& into, const State& other, const Value& test) {
  if (other.is_dead) return;
  if (into.is_dead) return static_cast<void>(into = other);
  const bool is_exact = into.branch == other.branch;
  std::erase_if(into.variables,
                [&](const auto& each) { return !other.variables.contains(each.first); });
  budget_ -= static_cast<std::int64_t>(into.variables.size() / 4);
  for (auto& [variable, value] : into.variables) {
    value = merged(value, other.variables.at(variable),
                   is_exact ? std::optional(into.reach.condition) : std::nullopt, test);
  }
  into.reach = {into.reach.condition || other.reach.condition,
                std::max(into.reach.guard, other.reach.guard)};
  if (!is_exact) into.branch = ++branches_;
}

/// After a construct that every path leaves in the end, as many items go on as came in.
void Executor::rejoin(const State& entry, std::vector<State>& exits) {
  for (const State& exit : std::exchange(exits, {})) merge(state_, exit);
  state_.reach = entry.reach;
  state_.branch = entry.branch;
  state_.is_dead = entry.is_dead;
}

void Executor::branch(const Stmt& statement) {
  const Value test = evaluate(statement.value);
  const State entry = state_;
  const auto exits = [&] {
    return exits_.returns.size() + exits_.breaks.size() + exits_.continues.size();
  };
  const std::size_t exits_before = exits();
  assume(statement.value, true);
  run(statement.body);
  State taken = std::exchange(state_, entry);
  assume(statement.value, false);
  run(statement.other);
  merge(state_, taken, test);
  // An assert on data is taken to hold; one on indexes keeps the items that fail it out.
  if (exits() != exits_before || state_.is_dead) return;
  if (!test.term || (!ir::leaves(statement.body) && !ir::leaves(statement.other)))
    state_.reach = entry.reach;
  state_.branch = entry.branch;
}

void Executor::choose_case(const Stmt& statement) {
  const Value chosen = evaluate(statement.value);
  const State entry = state_;
  const std::size_t exits_before = exits_.returns.size() + exits_.continues.size();
  std::vector<State> outer_breaks = std::exchange(exits_.breaks, {});
  const auto matches = [&](const Stmt& label) {
    return *chosen.term == *evaluate(label.value).term;
  };
  z3::expr is_default = context_.bool_val(true);
  for (const Stmt& label : statement.body) {
    if (label.is(Kind::case_) && label.value != nullptr && chosen.term)
      is_default = is_default && !matches(label);
  }
  const auto entered = [&](const z3::expr& condition) {
    State state = entry;
    state.reach.condition = state.reach.condition && condition;
    if (!chosen.term)
      state = {{entry.reach.condition, Guard::opaque}, entry.variables, ++branches_};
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
    merge(state_, entered(each.value != nullptr && chosen.term ? matches(each) : is_default));
  }
  if (!has_default) exits_.breaks.push_back(entered(is_default));
  if (exits_.returns.size() + exits_.continues.size() == exits_before) rejoin(entry, exits_.breaks);
  for (const State& exit : std::exchange(exits_.breaks, std::move(outer_breaks)))
    merge(state_, exit);
}

/// The value in round `round` of a variable that `step` moves evenly.
std::optional<Value> Executor::counter_at(const Stmt& step, const z3::expr& round,
                                          const std::set<const ir::Variable*>& changed) {
  const Expr* update = step.value;
  if (!step.is(Kind::assign) || step.target->op != Op::variable || update->operands.size() != 2 ||
      !ir::same(update->operand(0), step.target) ||
      ir::any_node(update->operand(1), [&](const Expr* node) {
        return changed.contains(node->variable) || node->op == Op::deref;
      })) {
    return std::nullopt;
  }
  const Value start = evaluate(step.target);
  const Value amount = evaluate(update->operand(1));
  if (!start.term || !amount.term) return std::nullopt;
  const unsigned bits = step.target->type->bits();
  const z3::expr count = resized(round, false, bits);
  const z3::expr total = resized(*amount.term, update->operand(1)->type->is_signed, bits) * count;
  if (update->op == Op::pointer_add)
    return moved(start, {total}, true, update->type->element->size);
  if (update->op == Op::add || update->op == Op::subtract)
    return Value{update->op == Op::add ? *start.term + total : *start.term - total};
  const bool by_two = update->operand(1)->is_literal(
      update->op == Op::multiply || update->op == Op::divide ? 2 : 1);
  const bool doubles = update->op == Op::multiply || update->op == Op::shift_left;
  if (!by_two || (!doubles && update->op != Op::divide && update->op != Op::shift_right))
    return std::nullopt;
  state_.reach.condition = state_.reach.condition && z3::ult(round, 16);
  return Value{doubles ? z3::shl(*start.term, count) : z3::lshr(*start.term, count)};
}

void Executor::iterate(const Stmt& loop) {
  run(loop.head);
  run(loop.body);
  for (const State& next : std::exchange(exits_.continues, {})) merge(state_, next);
  run(loop.other);
}

/// All items of a group are in the same round, so two rounds show every pair of neighbouring
/// phases.
void Executor::loop_with_barriers(const Stmt& statement) {
  iterate(statement);
  iterate(statement);
  ++phase_;
}

/// One round stands for all: it gets a number of its own, which each item is free to choose.
void Executor::loop(const Stmt& statement) {
  std::multiset<const ir::Variable*> stores;
  bool leaves_early = false;
  for_each_part(statement, [&](const Stmt& each) {
    if (each.target != nullptr) stores.insert(ir::root_of(each.target)->variable);
    leaves_early |= each.is(Kind::break_) || each.is(Kind::return_);
    for (const Expr* part : {each.target, each.value}) {
      ir::for_each_node(part, [&](const Expr* node) {
        if (node->op == Op::address) escaped_.insert(ir::root_of(node->operand())->variable);
      });
    }
  });
  std::set<const ir::Variable*> changed(stores.begin(), stores.end());
  const ir::Effects effects = ir::effects_of({statement});
  const bool may_write_privately = ir::any_node(ir::Block{statement}, [](const Expr* node) {
    return node->type->space == ir::Space::private_;
  });
  if (effects.writes_memory && may_write_privately)
    changed.insert(escaped_.begin(), escaped_.end());
  changed.erase(nullptr);

  const State entry = state_;
  const std::size_t returns_before = exits_.returns.size();
  std::vector<State> outer_breaks = std::exchange(exits_.breaks, {});
  std::vector<State> outer_continues = std::exchange(exits_.continues, {});
  const Expr* test = statement.head.size() == 1 && statement.head.front().is(Kind::loop_condition)
                         ? statement.head.front().value
                         : nullptr;
  const z3::expr round =
      context_.bv_const(("round" + std::to_string(trace_.iterations.size())).c_str(), 64);
  if (effects.synchronises) {
    loop_with_barriers(statement);
  } else {
    // A later round is sure to be reached only if one ordering test alone ends the loop.
    const bool is_steady =
        test != nullptr && test->is_comparison() && test->op != Op::equal && !leaves_early;
    std::map<const ir::Variable*, Value> counters;
    for (const Stmt& step : is_steady ? statement.other : ir::Block()) {
      if (step.target == nullptr || stores.count(step.target->variable) != 1 ||
          escaped_.contains(step.target->variable))
        continue;
      if (std::optional<Value> value = counter_at(step, round, changed))
        counters[step.target->variable] = *value;
    }
    if (!counters.empty()) {
      trace_.iterations.push_back(round);
      assume(test, true);
      for (auto& [variable, value] : state_.variables) {
        if (changed.contains(variable))
          value = counters.contains(variable) ? Value{.parts = {{0, counters[variable]}}}
                                              : value.as_unknown();
      }
      if (test->op == Op::not_equal) {
        Expr before_end = *test;
        before_end.op = Op::less;
        assume(&before_end, true);
      }
    }
    iterate(statement);
  }

  // What the loop leaves depends on all that its rounds read, but not on any one round's number.
  std::map<const ir::Variable*, Value> last = state_.variables;
  state_ = entry;
  for (auto& [variable, value] : state_.variables) {
    if (!changed.contains(variable)) continue;
    value = value.mixed_with(last[variable]);
    z3::expr_vector from(context_);
    z3::expr_vector to(context_);
    from.push_back(round);
    to.push_back(number(1));
    for (z3::expr& input : value.inputs) input = input.substitute(from, to);
  }
  if (exits_.returns.size() != returns_before) guard(Guard::opaque);
  exits_.breaks = std::move(outer_breaks);
  exits_.continues = std::move(outer_continues);
}

void Executor::run(const Stmt& statement) {
  if (budget_ < 0) state_.reach.guard = Guard::opaque;
  if (statement.is(Kind::declare)) state_.variables[statement.variable] = {};
  if (state_.is_dead || budget_ < 0) return;
  if (!statement.location.in_library) here_ = statement.location;
  const auto leave = [&](std::vector<State>& exits) {
    exits.push_back(state_);
    state_.is_dead = true;
  };
  switch (statement.kind) {
    case Kind::declare:
    case Kind::return_:
      if (statement.value != nullptr) {
        const Value value = evaluate(statement.value);
        store({number(0), statement.is(Kind::declare) ? statement.variable : &result_},
              statement.value->type, value);
      }
      if (statement.is(Kind::return_)) leave(exits_.returns);
      return;
    case Kind::assign: {
      const Value value = evaluate(statement.value);
      const Value place = locate(statement.target);
      if (!statement.location.in_library) here_ = statement.location;
      if (Access* write = record(Access::Kind::write, place, statement.target->type)) {
        write->stored = statement.value;
        write->stored_inputs = value.as_unknown().inputs;
        write->is_update = ir::any_node(
            statement.value, [&](const Expr* node) { return ir::same(node, statement.target); });
      }
      return store(place, statement.target->type, value);
    }
    case Kind::evaluate:
      return static_cast<void>(evaluate(statement.value));
    case Kind::loop_condition:
      evaluate(statement.value);
      return assume(statement.value, true);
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
    default:
      state_.is_dead = true;
  }
}

void Executor::run(const ir::Block& block) {
  for (const Stmt& statement : block) run(statement);
}

}  // namespace clkc::races
