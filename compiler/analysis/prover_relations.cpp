// What the prover gains from polynomials, where intervals take two values to be unrelated.
#include <algorithm>
#include <ranges>

#include "analysis/prover.hpp"

namespace clkc::analysis {

using namespace ir;

constexpr std::size_t most_distances = 12;

void Prover::note_distance(Span left, Op comparison, Span right, State& state) {
  const std::size_t apart = polynomials_.sum(left.polynomial, right.polynomial, -1);
  if (apart == 0 || comparison == Op::not_equal || polynomials_.unknowns_in(left.polynomial) == 0 ||
      polynomials_.unknowns_in(right.polynomial) == 0 || state.distances.size() >= most_distances)
    return;
  Span distance = bounds_.refine(bounds_.apply("subtract", left, right), comparison, number(0));
  distance.polynomial = apart;
  state.distances.push_back(distance);
}

/// How far a least or a greatest is from each of its candidates.
void Prover::note_arms(const Variable* variable, const Expr* choice, State& state) {
  const auto known = state.variables.find(variable);
  if (choice->op != Op::select || !choice->type->is_integer() || known == state.variables.end() ||
      mentions(choice, variable) || !is_stable(choice))
    return;
  for (const std::size_t arm : {1, 2}) {
    const std::size_t own = exact(choice->operand(arm), state).polynomial;
    const std::size_t apart = polynomials_.sum(known->second.polynomial, own, -1);
    if (apart == 0 || polynomials_.unknowns_in(own) == 0 ||
        state.distances.size() >= most_distances)
      continue;
    const State otherwise = assuming(choice->operand(), arm != 1, state);
    Span distance =
        bounds_.apply("either", number(0),
                      bounds_.apply("subtract", exact(choice->operand(3 - arm), otherwise),
                                    exact(choice->operand(arm), otherwise)));
    distance.polynomial = apart;
    state.distances.push_back(distance);
  }
}

/// After `y = i / width` and `x = i % width`, `i` is `y * width + x`.
std::size_t Prover::with_dividends_split(std::size_t polynomial, const State& state) {
  const auto polynomial_of = [&](const Formula& formula) {
    const auto known = state.variables.find(formula.variable);
    return known != state.variables.end() ? known->second.polynomial : 0;
  };
  for (const Formula& column : state.formulas) {
    const Expr* remainder =
        column.value->op == Op::subtract ? as_remainder(column.value, state) : division_in(column);
    if (remainder == nullptr || remainder->op != Op::remainder) continue;
    for (const Formula& row : state.formulas) {
      const Expr* quotient = division_in(row);
      if (quotient == nullptr || quotient->op != Op::divide || quotient->type->size < 4 ||
          !std::ranges::equal(quotient->operands, remainder->operands, same))
        continue;
      const std::size_t width = exact(quotient->operand(1), state).polynomial;
      const std::size_t whole =
          polynomials_.sum(polynomials_.product(polynomial_of(row), width), polynomial_of(column));
      const std::size_t dividend = exact(quotient->operand(0), state).polynomial;
      if (const std::size_t split = whole != 0 ? polynomials_.with(polynomial, dividend, whole) : 0)
        polynomial = split;
    }
  }
  return polynomial;
}

/// Guards on `y + j` and `x + i` also narrow `y * width + x + j * width + i`. Gives 0 if the node
/// itself has all the sums that could.
std::size_t Prover::with_guarded_sums(const Expr* node, std::size_t polynomial,
                                      const State& state) {
  if (state.guarded.empty() || std::exchange(is_splitting_, true)) return 0;
  polynomial = with_dividends_split(polynomial, state);
  is_splitting_ = false;
  bool says_more = false;
  for (const bool takes_sums : {true, false}) {
    for (const auto& [side, known] : state.guarded | std::views::reverse) {
      if ((polynomials_.term_count(known.polynomial) > 1) != takes_sums) continue;
      for (const std::size_t other : polynomials_.in_terms_of(polynomial, known)) {
        if (takes_sums && polynomials_.term_count(other) >= polynomials_.term_count(polynomial))
          continue;
        polynomial = other;
        says_more |=
            takes_sums && !any_node(node, [&](const Expr* part) { return same(part, side); });
        break;
      }
    }
    if (!says_more) return 0;
  }
  return polynomial;
}

/// The forms in which one or two distances stand for two of its unknowns, as for `x[n - k]` in a
/// loop from `max(0, n - size + 1)` to `min(n, taps - 1)`.
std::vector<std::size_t> Prover::with_distances(std::size_t polynomial, const State& state) {
  constexpr std::size_t most_forms = 4;
  const std::size_t unknowns = polynomials_.unknowns_in(polynomial);
  std::vector<std::size_t> found;
  const auto take = [&](std::size_t form) {
    const bool gains = polynomials_.unknowns_in(form) + 2 <= unknowns;
    if (gains && found.size() < most_forms) found.push_back(form);
    return gains;
  };
  for (std::size_t i = 0; i < state.distances.size() && unknowns >= 2; ++i) {
    const std::vector<std::size_t> forms = polynomials_.in_terms_of(polynomial, state.distances[i]);
    if (std::ranges::any_of(forms, take)) continue;
    for (const std::size_t form : forms) {
      for (std::size_t earlier = 0; earlier < i; ++earlier) {
        --budget_;
        std::ignore =
            std::ranges::any_of(polynomials_.in_terms_of(form, state.distances[earlier]), take);
      }
    }
  }
  return found;
}

/// As `evaluate`, and narrowed by those forms.
Span Prover::within_guards(const Expr* node, const State& state) {
  Span value = evaluate(node, state);
  if (value.polynomial == 0 || !node->type->is_integer() || node->type->size < 4) return value;
  std::vector<std::size_t> forms = with_distances(value.polynomial, state);
  if (const std::size_t form = with_guarded_sums(node, value.polynomial, state))
    forms.push_back(form);
  for (const std::size_t form : forms) {
    // Two numbers that are equal modulo 2^32, and both that small, are equal.
    const Span other = polynomials_.values_of(form);
    const Span small = bounds_.of_type(build_.types.i32());
    const Span error = bounds_.apply("add", bounds_.apply("unless_within", value, small),
                                     bounds_.apply("unless_within", other, small));
    value.node = bounds_.apply("equal_to", value, bounds_.apply("assuming", other, error)).node;
  }
  return value;
}

}  // namespace clkc::analysis
