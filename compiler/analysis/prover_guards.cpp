// What the prover learns from a condition.
#include <algorithm>
#include <array>

#include "analysis/prover.hpp"
#include "ir/constants.hpp"

namespace clkc::analysis {

using namespace ir;

constexpr std::size_t most_facts = 48;
constexpr std::size_t most_formulas = 12;
constexpr std::uint32_t heaviest_formula = 40;

namespace {

void narrow_formulas(const Variable* guarded, std::vector<Formula>& formulas) {
  std::vector<const Variable*> narrowed{guarded};
  for (Formula& formula : formulas) {
    const auto is_used = [&](const Variable* each) { return mentions(formula.value, each); };
    if (std::ranges::none_of(narrowed, is_used)) continue;
    formula.is_narrowed = true;
    narrowed.push_back(formula.variable);
  }
}

/// The operands of `test` under this comparison, as `a < b` or `a <= b`; else null.
const Expr* as_ordering(Builder& build, Op comparison, const Expr* test) {
  if (comparison == Op::equal || comparison == Op::not_equal) return nullptr;
  const bool rises = comparison == Op::less || comparison == Op::less_equal;
  const Op op = rises ? comparison : mirrored_comparison(comparison);
  const Expr* ordering =
      build.binary(op, test->operand(rises ? 0 : 1), test->operand(rises ? 1 : 0));
  return ordering->op == op ? ordering : nullptr;
}

}  // namespace

const Expr* division_in(const Formula& formula) {
  const Expr* value = formula.value->op == Op::cast ? formula.value->operand() : formula.value;
  return value->is_division() && value->type->is_integer() ? value : nullptr;
}

bool Prover::is_stable(const Expr* node) const {
  return !any_node(node, [&](const Expr* part) {
    return part->op == Op::deref || part->op == Op::call || part->op == Op::bounded ||
           (part->op == Op::builtin && !part->builtin->pure) ||
           (part->op == Op::variable &&
            !(part->variable->type->is_aggregate() ? activation_->usage->is_fixed(part->variable)
                                                   : is_tracked(part->variable)));
  });
}

void Prover::learn(const Expr* node, Op comparison, Span limit, const State& before, State& state) {
  if (node->is_literal() || !is_stable(node)) return;
  const Span refined = bounds_.refine(exact(node, before), comparison, limit);
  if (refined.polynomial != 0 && node->type->is_integer() && state.guarded.size() < most_facts)
    state.guarded.emplace_back(node, refined);
  if (node->op == Op::variable) {
    state.variables[node->variable] = refined;
    narrow_formulas(node->variable, state.formulas);
    learn_dividend(node->variable, before, state);
    return;
  }
  if (state.facts.size() >= most_facts) state.facts.erase(state.facts.begin());
  state.facts.emplace_back(node, refined);
  if (node->op == Op::add || node->op == Op::subtract) learn_terms(node, refined, before, state);
  if (node->op != Op::cast || !is_whole_number(node->operand()->type)) return;
  if (preserves_value(node->operand()->type, node->type))
    return learn(node->operand(), comparison, limit, before, state);
  // `size_t(i) < n` also says that i is not negative, or else n is huge and this gives nothing.
  if (!node->type->is_signed && node->operand()->type->size <= node->type->size) {
    const Span signed_view = bounds_.fit(refined, node->operand()->type);
    learn(node->operand(), Op::equal, {signed_view.node, refined.high_known, refined.high_known},
          before, state);
  }
}

/// `x + 1 < width` also narrows `x`, unless the sum may have wrapped.
void Prover::learn_terms(const Expr* sum, Span values, const State& before, State& state) {
  const std::array terms{exact(sum->operand(0), before), exact(sum->operand(1), before)};
  if (std::ranges::any_of(terms, [](Span term) { return !term.low_known || !term.high_known; }))
    return;
  const bool adds = sum->op == Op::add;
  const Span unwrapped = bounds_.apply(adds ? "add" : "subtract", terms[0], terms[1]);
  values = bounds_.apply("add", values,
                         bounds_.apply("unless_within", unwrapped, bounds_.of_type(sum->type)));
  for (std::size_t i = 0; i < (adds ? 2 : 1); ++i) {
    const Variable* variable = sum->operand(i)->variable;
    if (variable == nullptr || !variable->is_automatic()) continue;
    learn(sum->operand(i), Op::equal,
          bounds_.apply(adds ? "subtract" : "add", values, terms[1 - i]), before, state);
  }
}

/// After `y = i / width` and `x = i % width`, a guard on either also narrows `i`.
void Prover::learn_dividend(const Variable* part, const State& before, State& state) {
  const auto own = std::ranges::find(state.formulas, part, &Formula::variable);
  const Expr* division = own != state.formulas.end() ? division_in(*own) : nullptr;
  if (division == nullptr) return;
  const Span dividend = exact(division->operand(0), before);
  const Span divisor = exact(division->operand(1), before);
  Span quotient = bounds_.apply("divide", dividend, divisor);
  Span remainder = bounds_.apply("remainder", dividend, divisor);
  if (!quotient.low_known || !quotient.high_known) return;
  for (const Formula& formula : state.formulas) {
    const Expr* other = division_in(formula);
    if (other == nullptr || !std::ranges::equal(other->operands, division->operands, same) ||
        !state.variables.contains(formula.variable))
      continue;
    const Type* type = formula.variable->type;
    Span& values = other->op == Op::divide ? quotient : remainder;
    const Span held = bounds_.apply("add", bounds_.fit(state.variables[formula.variable], type),
                                    bounds_.apply("unless_within", values, bounds_.of_type(type)));
    values = bounds_.refine(values, Op::equal, held);
  }
  learn(division->operand(0), Op::equal,
        bounds_.apply("add", bounds_.apply("multiply", quotient, divisor), remainder), before,
        state);
}

void Prover::keep_formula(const Stmt& declaration, State& state) const {
  const Expr* value = declaration.value;
  if (!state.variables.contains(declaration.variable) || !is_whole_number(value->type) ||
      value->is_literal() || value->weight > heaviest_formula || !is_stable(value)) {
    return;
  }
  std::uint32_t weight = value->weight;
  for_each_node(value, [&](const Expr* node) {
    const auto used = std::ranges::find(state.formulas, node->variable, &Formula::variable);
    if (used != state.formulas.end()) weight += used->weight;
  });
  if (weight > heaviest_formula) return;
  if (state.formulas.size() >= most_formulas) state.formulas.erase(state.formulas.begin());
  state.formulas.push_back({declaration.variable, value, weight});
}

Span Prover::narrowed(const Variable* variable, Span value, const State& state) {
  const auto formula = std::ranges::find(state.formulas, variable, &Formula::variable);
  if (formula == state.formulas.end() || !formula->is_narrowed) return value;
  return bounds_.refine(bounds_.fit(value, variable->type), Op::equal,
                        exact(formula->value, state));
}

/// What a call of a one-line test such as `inside(x, y)` says about its arguments; null if
/// unclear.
const Expr* Prover::predicate_of(const Expr* call) {
  const Function& callee = *call->callee;
  if (callee.body.size() != 1 || !callee.effects.pure() || callee.effects.reads_memory ||
      !callee.body.front().is(Stmt::Kind::return_) ||
      !std::ranges::all_of(
          callee.parameters,
          [](const Variable* parameter) { return parameter->type->is_number(); }) ||
      any_node(callee.body, [](const Expr* node) { return node->op == Op::address; })) {
    return nullptr;
  }
  return build_.rewrite(callee.body.front().value, true, [&](const Expr* node, bool) {
    const auto parameter = std::ranges::find(callee.parameters, node->variable);
    return parameter != callee.parameters.end()
               ? call->operand(parameter - callee.parameters.begin())
               : node;
  });
}

/// Whether constants alone show that the test has this outcome.
bool Prover::is_settled(const Expr* test, bool outcome, const State& state) {
  if (test->op == Op::logical_not) return is_settled(test->operand(), !outcome, state);
  if (test->op == (outcome ? Op::logical_and : Op::logical_or)) {
    return is_settled(test->operand(0), outcome, state) &&
           is_settled(test->operand(1), outcome, state);
  }
  if (!test->is_comparison() || !test->operand()->type->is_integer()) return false;
  const auto otherwise = bounds_.constant_value(bounds_.refine(
      exact(test->operand(0), state), outcome ? opposite_comparison(test->op) : test->op,
      exact(test->operand(1), state)));
  return otherwise && otherwise->empty();
}

/// A flag that is only ever cleared still says what it began as for as long as it is set.
void Prover::keep_condition(const Stmt& declaration, const Block& block) {
  const Variable* flag = declaration.variable;
  const Usage& usage = *activation_->usage;
  const auto may_change = [&](const Expr* part) {
    return part->variable != nullptr && !usage.is_fixed(part->variable);
  };
  if (usage.is_memory(flag) || any_node(declaration.value, may_change) ||
      !is_stable(declaration.value))
    return;
  for (const bool holds : {false, true}) {
    int harmless = 0;
    for_each_statement(block, [&](const Stmt& each) {
      if (!each.is(Stmt::Kind::assign) || each.target->variable != flag) return;
      const Expr* next = each.value;
      harmless += next->is_literal(holds ? 0 : 1) ||
                  (next->op == (holds ? Op::logical_and : Op::logical_or) &&
                   next->operand()->variable == flag);
    });
    if (harmless == usage.of(flag).writes) conditions_[holds ? 1 : 0][flag] = declaration.value;
  }
}

State Prover::assuming(const Expr* test, bool holds, State state) {
  budget_ -= static_cast<std::int64_t>(state.variables.size() / 8);
  if (budget_ < 0 || activation_->has_labels) return state;
  if (test->op == Op::logical_not) return assuming(test->operand(), !holds, std::move(state));
  if (test->op == (holds ? Op::logical_and : Op::logical_or)) {
    return assuming(test->operand(1), holds, assuming(test->operand(0), holds, std::move(state)));
  }
  if (const Expr* inner = test->op == Op::call ? predicate_of(test) : nullptr)
    return assuming(inner, holds, std::move(state));
  const auto& implied = conditions_[holds ? 1 : 0];
  if (const auto named = implied.find(test->variable); named != implied.end())
    return assuming(named->second, holds, std::move(state));
  if (!test->is_comparison() || test->operand()->type->is_floating() ||
      test->operand()->type->is_bool())
    return state;
  if (test->operand()->type->is_pointer()) {
    const Variable* base = evaluate(test->operand(0), state).base;
    if (base == nullptr || base != evaluate(test->operand(1), state).base) return state;
  }
  const Op comparison = holds ? test->op : opposite_comparison(test->op);
  State refined = state;
  if (const Expr* ordering = as_ordering(build_, comparison, test);
      ordering != nullptr && is_stable(test) && refined.orderings.size() < most_facts)
    refined.orderings.push_back(ordering);
  const Span right = exact(test->operand(1), state);
  const Span left = exact(test->operand(0), state);
  learn(test->operand(0), comparison, right, state, refined);
  learn(test->operand(1), mirrored_comparison(comparison), left, state, refined);
  if (test->operand()->type->is_integer()) note_distance(left, comparison, right, refined);
  return refined;
}

}  // namespace clkc::analysis
