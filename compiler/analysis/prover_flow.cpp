// The prover's way through calls, branches and loops.
#include <algorithm>
#include <array>
#include <bit>
#include <functional>

#include "analysis/prover.hpp"
#include "analysis/reductions.hpp"

namespace clkc::analysis {

using namespace ir;
using Kind = Stmt::Kind;

bool is_assertion(const Stmt& statement) {
  return statement.is(Kind::if_) && statement.other.empty() && statement.body.size() == 1 &&
         statement.body.front().is(Kind::fail);
}

const Variable* count_replaced_by(const Stmt& statement) {
  const Expr* test = statement.value;
  const bool replaces = statement.is(Kind::if_) && statement.other.empty() &&
                        statement.body.size() == 1 && statement.body.front().is(Kind::assign) &&
                        test->op == Op::equal && test->operand(1)->is_literal(UINT64_MAX) &&
                        !test->operand()->type->is_signed &&
                        same(statement.body.front().target, test->operand());
  return replaces ? test->operand()->variable : nullptr;
}

void Prover::run() {
  std::vector<Span> indexes;
  indexes.reserve(kernel_.rank);
  for (int d = 0; d < kernel_.rank; ++d)
    indexes.push_back(below(bounds_.leaf({.kind = Bound::Kind::extent, .low = d})));
  call(*kernel_.item, indexes);
  const std::vector<Function*> functions = reachable_functions({kernel_.item});
  const auto calls_blindly = [](const Function* function) {
    return any_node(function->body, [](const Expr* node) { return node->op == Op::indirect_call; });
  };
  if (budget_ > 0 && std::ranges::none_of(functions, calls_blindly)) return;
  for (const Function* function : functions) {
    for_each_node(function->body,
                  [&](const Expr* node) { findings_.note(node, Verdict::unprovable); });
  }
}

BoundsProof Prover::proof() const {
  std::vector<BoundsCheck> needed;
  for (const auto& [check, index, size] : obligations_) {
    if (findings_.verdicts.at(check) == Verdict::provable && !check->proved_at_launch)
      needed.push_back({index, size, !reads_contents_ && check->operand(1)->is_literal()});
  }
  return bounds_.proof(needed);
}

Span Prover::call(const Function& function, const std::vector<Span>& arguments,
                  const std::vector<const Expr*>& given) {
  Activation activation{&findings_.usages.try_emplace(&function, function.body).first->second,
                        has_statement(function.body, Kind::label),
                        {}};
  for (std::size_t i = 0; i < given.size(); ++i) {
    const Variable* parameter = function.parameters[i];
    if (!parameter->type->is_record() || !activation.usage->is_fixed(parameter)) continue;
    if (const std::optional<Origin> origin = origin_of(given[i]))
      activation.copies.emplace(parameter, *origin);
  }
  Activation* outer = std::exchange(activation_, &activation);
  State state;
  for (std::size_t i = 0; i < function.parameters.size(); ++i)
    set(function.parameters[i], arguments[i], state);
  run(function.body, state);
  activation_ = outer;
  const bool may_give_up = runs_on() && function.effects.may_fail;
  return may_give_up ? unknown(function.result)
                     : activation.result.value_or(unknown(function.result));
}

bool Prover::is_tracked(const Variable* variable) const {
  const Usage& usage = *activation_->usage;
  return activation_->has_labels ? usage.is_fixed(variable) : !usage.is_memory(variable);
}

void Prover::set(const Variable* variable, Span value, State& state) {
  state.forget(variable);
  const bool is_known = value.record != 0
                            ? activation_->usage->is_fixed(variable)
                            : is_whole_number(variable->type) || value.base != nullptr;
  if (is_known && is_tracked(variable))
    state.variables[variable] = with_polynomial(value, variable->type);
}

/// In a kernel with barriers an item runs on after it fails, so an assert guards nothing.
bool Prover::ends(const Block& block) const {
  return leaves(block) && !(runs_on() && has_statement(block, Kind::fail));
}

bool Prover::runs_on() const { return kernel_.item->effects.synchronises; }

void Prover::run_if(const Stmt& statement, State& state) {
  if (is_assertion(statement) && !is_guessing_) {
    findings_.note(statement.value, is_settled(statement.value, false, state)
                                        ? Verdict::always_holds
                                        : Verdict::unprovable);
  }
  State taken = assuming(statement.value, true, state);
  State skipped = assuming(statement.value, false, state);
  run(statement.body, taken);
  run(statement.other, skipped);
  if (budget_ < 0) return;
  if (!switches_.empty() && is_jump_target(statement)) {
    state = switches_.back();
    return;
  }
  if (const Variable* count = count_replaced_by(statement); state.variables.contains(count)) {
    Span value = state.variables.at(count);
    const Span given = bounds_.fit(value, count->type);
    if (given.high_known) {  // so the launch can tell that the branch is not taken
      const Span error = bounds_.apply("unless_within", given, bounds_.constant({0, INT64_MAX}));
      value.node = bounds_.apply("assuming", given, error).node;
      return set(count, value, state);
    }
  }
  if (ends(statement.body) != ends(statement.other)) {
    state = std::move(ends(statement.body) ? skipped : taken);
    return;
  }
  for (const Block* branch : {&statement.body, &statement.other}) {
    for_each_statement(*branch, [&](const Stmt& each) {
      --budget_;
      if (each.target == nullptr || each.target->op != Op::variable) return;
      const Variable* variable = each.target->variable;
      state.forget(variable);
      if (!taken.variables.contains(variable) || !skipped.variables.contains(variable)) return;
      state.variables[variable] =
          either(taken.variables[variable], skipped.variables[variable], variable->type);
    });
  }
}

/// All the values of a variable that only the loop's step changes, and always in one direction.
std::optional<Span> Prover::counter_values(const Stmt& loop, const Stmt& step, const State& before,
                                           const State& inside) {
  if (!step.is(Kind::assign) || step.target->op != Op::variable ||
      (!step.value->is_binary() && step.value->op != Op::pointer_add))
    return std::nullopt;
  const Variable* counter = step.target->variable;
  const Type* type = counter->type;
  if (!before.variables.contains(counter) || stores_to(loop, counter) != 1 || type->size < 4 ||
      step.value->operand(0)->variable != counter) {
    return std::nullopt;
  }
  if (type->is_pointer()) {
    const Span start = before.variables.at(counter);
    const Span stride =
        moved(start_of(counter), step.value->operand(1), type->element->size, inside);
    if (start.base == nullptr || !stride.low_known || !stride.high_known) return std::nullopt;
    const bool falls =
        step.value->operand(1)->is_literal() && step.value->operand(1)->signed_value() < 0;
    return Span{bounds_.apply("counting", start, stride).node, !falls && start.low_known,
                falls && start.high_known, start.base};
  }
  const Span start = bounds_.fit(before.variables.at(counter), type);
  const Span limits = bounds_.of_type(type);
  const Op op = step.value->op;
  const Expr* amount = step.value->operand(1);
  if (op == Op::shift_right ||
      (op == Op::divide && amount->is_literal() && amount->signed_value() > 0)) {
    return bounds_.apply("either", bounds_.apply("either", start, bounds_.constant({0, 0})),
                         bounds_.apply("shift_right", start, bounds_.constant({63, 63})));
  }
  if (op != Op::add && op != Op::subtract) return std::nullopt;
  // An unsigned counter may wrap, unless the loop's own test stops it first.
  const Expr* test = sole_condition(loop.head);
  const bool is_stopped = test != nullptr && amount->is_literal(1) &&
                          test->op == (op == Op::add ? Op::less : Op::greater) &&
                          test->operand(0)->variable == counter;
  if (!type->is_signed && !is_stopped) return std::nullopt;
  Span stride = exact(amount, inside);
  if (op == Op::subtract) stride = bounds_.apply("multiply", stride, bounds_.constant({-1, -1}));
  const bool is_steady = stride.low_known && stride.high_known;
  return Span{bounds_.apply("equal_to", bounds_.apply("counting", start, stride), limits).node,
              is_steady && (op == Op::add ? start.low_known : limits.low_known),
              is_steady && op == Op::subtract && start.high_known};
}

/// The values in the body of `for (p = first; p != last; ++p)`, if `first` is not past `last`.
std::optional<Span> Prover::values_up_to_end(const Stmt& loop, const Stmt& step,
                                             const State& before, const State& outside) {
  const Expr* test = sole_condition(loop.head);
  const Variable* counter = step.target != nullptr ? step.target->variable : nullptr;
  if (test == nullptr || test->op != Op::not_equal || !before.variables.contains(counter) ||
      test->operand()->variable != counter || stores_to(loop, counter) != 1 ||
      (step.value->op != Op::add && step.value->op != Op::pointer_add) ||
      step.value->operand(0)->variable != counter || !step.value->operand(1)->is_literal(1) ||
      counter->type->size < 4 ||
      any_node(test, [](const Expr* node) { return node->op == Op::call; }))
    return std::nullopt;
  const Type* type = counter->type;
  const Span first = type->is_pointer() ? before.variables.at(counter)
                                        : bounds_.fit(before.variables.at(counter), type);
  const bool was_guessing = std::exchange(is_guessing_, true);
  const Span last = exact(test->operand(1), outside);
  is_guessing_ = was_guessing;
  const auto stride = static_cast<std::int64_t>(type->is_pointer() ? type->element->size : 1);
  // Only what does not change in the loop has a polynomial outside it.
  const std::size_t distance = polynomials_.sum(last.polynomial, first.polynomial, -1);
  if (first.base != last.base || stride == 0 || !polynomials_.is_multiple(distance, stride))
    return std::nullopt;

  const Span apart = bounds_.apply("subtract", last, first);
  Span error = bounds_.apply("unless_within", apart, bounds_.of_type(&u64_));
  if (!bounds_.is_uniform(first)) {
    // Two numbers that are equal modulo 2^32, and both that small, are equal.
    error = bounds_.apply(
        "add", bounds_.apply("unless_within", apart, bounds_.of_type(build_.types.i32())),
        bounds_.apply("unless_within", polynomials_.values_of(distance),
                      bounds_.constant({0, INT32_MAX})));
  }
  if (!first.low_known || !first.high_known || !last.low_known || !last.high_known)
    return std::nullopt;
  const Span values = bounds_.apply("at_most", bounds_.apply("counting", first, number(1)),
                                    bounds_.apply("subtract", last, number(stride)));
  const Span checked = bounds_.apply("assuming", values, error);
  return Span{checked.node, true, true, first.base};
}

/// How many iterations lie behind the one at hand, if the loop's test is on `counter`.
std::optional<Span> Prover::iterations_done(const Stmt& loop, const Induction& counter,
                                            const State& before, const State& outside) {
  const Expr* test = sole_condition(loop.head);
  const Type* type = counter.variable->type;
  const bool goes_up = counter.step->is_literal(1) && !counter.falls;
  const bool goes_down = counter.falls ? counter.step->is_literal(1) : counter.step->is_literal(-1);
  const bool is_inclusive = test->op == (goes_up ? Op::less_equal : Op::greater_equal);
  const bool ends = test->op == Op::not_equal || test->op == (goes_up ? Op::less : Op::greater) ||
                    (is_inclusive && (type->is_signed || type->is_pointer()));
  if ((!goes_up && !goes_down) || !ends || type->size < 4 ||
      !is_invariant_in(loop, test->operand(1)) ||
      any_node(test, [](const Expr* node) { return node->op == Op::call; }))
    return std::nullopt;
  const Span& start = before.variables.at(counter.variable);
  const Span first = type->is_pointer() ? start : bounds_.fit(start, type);
  const bool was_guessing = std::exchange(is_guessing_, true);
  const Span last = exact(test->operand(1), outside);
  is_guessing_ = was_guessing;
  const auto stride = static_cast<std::int64_t>(type->is_pointer() ? type->element->size : 1);
  const Span& low = goes_up ? first : last;
  const Span& high = goes_up ? last : first;
  const std::size_t distance = polynomials_.sum(high.polynomial, low.polynomial, -1);
  if (first.base != last.base || stride == 0 || !polynomials_.is_multiple(distance, stride) ||
      !first.low_known || !first.high_known || !last.low_known || !last.high_known)
    return std::nullopt;

  // Two numbers that are equal modulo 2^32, and both that small, are equal.
  const Span apart = polynomials_.values_of(distance);
  const Span small = bounds_.constant({test->op == Op::not_equal ? 0 : INT32_MIN, INT32_MAX});
  const Span error =
      bounds_.apply("add", bounds_.apply("unless_within", apart, small),
                    bounds_.apply("unless_within", bounds_.apply("subtract", high, low),
                                  bounds_.of_type(build_.types.i32())));
  const Span trips = bounds_.apply("add", bounds_.apply("divide", apart, number(stride)),
                                   number(is_inclusive ? 1 : 0));
  return Span{bounds_.apply("assuming", below(trips), error).node};
}

/// Those that the test is not on, as `q` in `for (; p != end; ++p, q += n)`, and a count down to
/// a `!=`.
void Prover::bound_inductions(const Stmt& loop, const State& before, const State& outside,
                              State& inside) {
  const Expr* test = sole_condition(loop.head);
  if (test == nullptr || !test->is_comparison() ||
      (loop.other.size() < 2 && test->op != Op::not_equal))
    return;
  std::vector<Induction> moving = inductions_of(loop);
  std::erase_if(moving,
                [&](const Induction& each) { return !before.variables.contains(each.variable); });
  const auto counter = std::ranges::find(moving, test->operand()->variable, &Induction::variable);
  const std::optional<Span> done =
      counter != moving.end() ? iterations_done(loop, *counter, before, outside) : std::nullopt;
  for (const Induction& each : moving) {
    const Type* type = each.variable->type;
    const bool rises = each.step->is_literal(1) && !each.falls;
    if (!done || type->size < 4 || (&each == &*counter && (test->op != Op::not_equal || rises)))
      continue;
    Span steps = bounds_.apply("multiply", *done, exact(each.step, outside));
    if (each.falls) steps = bounds_.apply("multiply", steps, number(-1));
    const Span start = before.variables.at(each.variable);
    Span values = type->is_pointer() ? moved(start, steps, type->element->size)
                                     : bounds_.fit(bounds_.apply("add", start, steps), type);
    if (values.low_known && values.high_known)
      inside.variables[each.variable] = with_polynomial(values, type);
  }
}

/// `for (first = 0; first < n; first += 16)` stops well short of `n - 1` if 16 divides `n`.
void Prover::keep_to_strides(const Stmt& loop, const Stmt& step, const State& before,
                             const State& outside, State& inside) {
  const Variable* counter = step.target != nullptr ? step.target->variable : nullptr;
  if (!before.variables.contains(counter) || !inside.variables.contains(counter) ||
      step.value->op != Op::add || step.value->operand(0)->variable != counter ||
      step.value->operand(1)->is_literal(1) || stores_to(loop, counter) != 1 ||
      counter->type->size < 4) {
    return;
  }
  const Span stride = exact(step.value->operand(1), outside);
  // An unsigned counter that wraps keeps its remainder only by a power of two.
  if (!counter->type->is_signed &&
      !std::has_single_bit(step.value->operand(1)->is_literal() ? step.value->operand(1)->bits : 0))
    return;
  const Span start = bounds_.fit(before.variables.at(counter), counter->type);
  Span& values = inside.variables[counter];
  const Span steps = bounds_.apply(
      "multiples", bounds_.apply("subtract", bounds_.fit(values, counter->type), start), stride);
  values.node =
      bounds_
          .apply("equal_to", bounds_.fit(values, counter->type), bounds_.apply("add", start, steps))
          .node;
}

/// In `while (low < high)`, as in a binary search, guesses that neither end gets far past where the
/// other began. The guess stands if one round keeps to it.
void Prover::bound_closing_ends(const Stmt& loop, const State& before, State& inside) {
  const Expr* test = sole_condition(loop.head);
  if (test == nullptr || (test->op != Op::less && test->op != Op::less_equal) ||
      is_left_by(loop.body, Kind::continue_))
    return;
  const std::array ends{test->operand(0)->variable, test->operand(1)->variable};
  const auto is_moved = [&](const Variable* end) {
    return before.variables.contains(end) && !inside.variables.contains(end);
  };
  if (!std::ranges::all_of(ends, is_moved) || ends[0]->type->is_pointer()) return;

  const Type* type = ends[0]->type;
  if (test->op == Op::less_equal && !type->is_signed) return;  // `high` may step below 0
  const Span both = bounds_.apply("either", bounds_.fit(before.variables.at(ends[0]), type),
                                  bounds_.fit(before.variables.at(ends[1]), type));
  const std::int64_t overshoot = test->op == Op::less_equal ? 1 : 0;
  const std::array guesses{
      bounds_.fit(bounds_.apply("add", both, bounds_.constant({0, overshoot})), type),
      bounds_.fit(bounds_.apply("subtract", both, bounds_.constant({0, overshoot})), type)};
  State round = inside;
  for (const int i : {0, 1}) round.variables[ends[i]] = guesses[i];
  const bool was_guessing = std::exchange(is_guessing_, true);
  for (const Block* part : {&loop.head, &loop.body, &loop.other}) run(*part, round);
  is_guessing_ = was_guessing;

  Span error = bounds_.constant({0, 0});
  for (const int i : {0, 1}) {
    if (!round.variables.contains(ends[i])) return;
    const Span next = bounds_.fit(round.variables.at(ends[i]), type);
    error = bounds_.apply("either", error, bounds_.apply("unless_within", next, guesses[i]));
  }
  if (!error.low_known || !error.high_known) return;
  for (const int i : {0, 1}) inside.variables[ends[i]] = bounds_.apply("add", guesses[i], error);
}

/// A variable that the body only ever sets to its counter, or the like: where the best so far is.
void Prover::bound_positions(const Stmt& loop, const State& before, State& inside, State& after) {
  const auto is_steady = [&](const Expr* value) {
    return !any_node(value, [&](const Expr* node) {
      return node->op == Op::call || any_statement(loop.body, [&](const Stmt& each) {
               return node->variable != nullptr && stored_by(each) == node->variable;
             });
    });
  };
  const bool was_guessing = std::exchange(is_guessing_, true);
  for (const Variable* variable : carried_by(loop.body)) {
    if (!variable->type->is_integer() || !before.variables.contains(variable)) continue;
    Span values = bounds_.fit(before.variables.at(variable), variable->type);
    int stores = 0;
    for_each_statement(loop.body, [&](const Stmt& each) {
      if (stored_by(each) != variable || !is_steady(each.value)) return;
      values = either(values, exact(each.value, inside), variable->type);
      ++stores;
    });
    if (stores == stores_to(loop, variable) && values.low_known && values.high_known)
      inside.variables[variable] = after.variables[variable] = values;
  }
  is_guessing_ = was_guessing;
}

/// The head's test was taken before the counters had polynomials.
void Prover::relate_counters(const Stmt& loop, const State& before, State& inside) {
  const Expr* test = sole_condition(loop.head);
  if (test == nullptr || !is_stable(test)) return;
  for (const Induction& each : inductions_of(loop)) {
    const Type* type = each.variable->type;
    if (!each.step->is_literal(1) || !before.variables.contains(each.variable) ||
        !inside.variables.contains(each.variable) || !type->is_integer() || type->size < 4)
      continue;
    // An unsigned counter may wrap, unless the loop's own test stops it first.
    if (type->is_signed || (test->op == (each.falls ? Op::greater : Op::less) &&
                            test->operand()->variable == each.variable)) {
      note_distance(bounds_.fit(inside.variables.at(each.variable), type),
                    each.falls ? Op::less_equal : Op::greater_equal,
                    bounds_.fit(before.variables.at(each.variable), type), inside);
    }
  }
  const std::function<void(const Expr*)> relate = [&](const Expr* part) {
    if (part->op == Op::logical_and) std::ranges::for_each(part->operands, relate);
    if (!part->is_comparison() || !part->operand()->type->is_integer()) return;
    const Expr* limit = part->operand(1);
    const std::optional<Op> kept = extreme_of(limit);
    const bool caps = part->op == Op::less || part->op == Op::less_equal;
    const bool has_two = caps && kept == Op::less;
    for (const Expr* end : has_two ? limit->operand()->operands : std::vector{limit})
      note_distance(exact(part->operand(), inside), part->op, exact(end, inside), inside);
  };
  relate(test);
}

void Prover::run_loop(const Stmt& loop, State& state) {
  const State before = state;
  for (const Block* part : {&loop.head, &loop.body, &loop.other}) state.forget_written(*part);
  const State outside = state;
  State inside = state;
  bound_closing_ends(loop, before, inside);
  if (!is_left_by(loop.body, Kind::break_)) state = inside;
  const State steady = state;
  for (const Stmt& step : loop.other) {
    const std::optional<Span> values = counter_values(loop, step, before, steady);
    if (!values) continue;
    inside.variables[step.target->variable] = *values;
    // A later loop may carry on from there.
    if (!has_jump_target(loop.body)) state.variables[step.target->variable] = *values;
  }
  run(loop.head, inside);
  for (const Stmt& step : loop.other) {
    keep_to_strides(loop, step, before, steady, inside);
    if (const auto values = values_up_to_end(loop, step, before, outside))
      inside.variables[step.target->variable] = *values;
    const auto counter = inside.variables.find(stored_by(step));
    if (counter != inside.variables.end())
      counter->second = with_polynomial(counter->second, counter->first->type);
  }
  relate_counters(loop, before, inside);
  bound_inductions(loop, before, outside, inside);
  if (!has_jump_target(loop.body)) bound_positions(loop, before, inside, state);
  State at_step = inside;
  at_step.forget_written(loop.body);
  run(loop.body, inside);
  run(loop.other, at_step);
}

void Prover::run(const Block& block, State& state) {
  for (const Stmt& statement : block) {
    if (budget_ < 0) return;
    if (statement.target != nullptr) evaluate(statement.target, state);
    const Variable* variable =
        statement.target != nullptr ? statement.target->variable : statement.variable;
    const Span value = statement.value != nullptr ? evaluate(statement.value, state) : Span{};
    if (variable != nullptr)
      set(variable, statement.value != nullptr ? value : unknown(variable->type), state);
    if (statement.is(Kind::declare) && statement.value != nullptr) keep_formula(statement, state);
    if (statement.is(Kind::declare) && statement.value != nullptr) {
      note_arms(variable, statement.value, state);
      if (variable->type->is_bool()) keep_condition(statement, block);
    }
    if (statement.is(Kind::declare) && variable->type->is_aggregate() &&
        activation_->usage->is_fixed(variable) && !activation_->has_labels)
      fixed_aggregates_[variable] = statement.value;
    if (statement.is(Kind::if_)) run_if(statement, state);
    if (statement.is(Kind::loop)) run_loop(statement, state);
    if (statement.is(Kind::loop_condition))
      state = assuming(statement.value, true, std::move(state));
    if (statement.is(Kind::case_)) state = switches_.back();
    if (statement.is(Kind::switch_)) {
      state.forget_written(statement.body);
      State inside = switches_.emplace_back(state);
      run(statement.body, inside);
      switches_.pop_back();
    }
    if (statement.is(Kind::return_) && statement.value != nullptr) {
      const Type* type = statement.value->type;
      const Span returned = is_whole_number(type) ? bounds_.fit(value, type) : value;
      activation_->result =
          activation_->result ? either(*activation_->result, returned, type) : returned;
    }
  }
}

}  // namespace clkc::analysis
