#include "races/solver.hpp"

#include <z3++.h>

#include <string>

namespace clkc::races {

using Form = Node::Form;

struct Solver::Context {
  z3::context z3;
};

namespace {

constexpr unsigned steps_for_one_check = 150000;

std::string digits_of(Int value) {
  if (value < 0) return "-" + digits_of(-value);
  return (value >= 10 ? digits_of(value / 10) : "") + static_cast<char>('0' + value % 10);
}

/// Puts terms into a solver, with the ranges of their variables.
class Translation {
 public:
  explicit Translation(z3::solver& solver) : solver_(solver) {}

  z3::expr truth(Term term) { return term.is_truth() ? of(term) : of(term) != 0; }
  z3::expr number(Term term) {
    return term.is_truth() ? z3::ite(of(term), constant(1), constant(0)) : of(term);
  }

 private:
  z3::expr constant(Int value) { return solver_.ctx().int_val(digits_of(value).c_str()); }

  z3::expr of(Term term) {
    if (const auto known = done_.find(term); known != done_.end()) return known->second;
    return done_.emplace(term, translate(term)).first->second;
  }

  z3::expr variable(Interval range) {
    const z3::expr value = solver_.ctx().int_const(("v" + std::to_string(variables_++)).c_str());
    solver_.add(value >= constant(range.low) && value <= constant(range.high));
    return value;
  }

  z3::expr translate(Term term) {
    const std::vector<Term>& operands = term->operands;
    switch (term->form) {
      case Form::variable:
        return variable(term->range);
      case Form::quotient:
        return number(operands[0]) / constant(operands[1]->constant);
      case Form::modulo:
        return z3::mod(number(operands[0]), constant(operands[1]->constant));
      case Form::wrap: {
        const auto [low, high] = term->range;
        return z3::mod(number(operands[0]) - constant(low), constant(high - low + 1)) +
               constant(low);
      }
      case Form::select: {
        const z3::expr test = truth(operands[0]);
        const z3::expr if_true = number(operands[1]);
        return z3::ite(test, if_true, number(operands[2]));
      }
      case Form::is_natural:
        return number(operands[0]) >= 0;
      case Form::is_zero:
        return !truth(operands[0]);
      case Form::both: {
        const z3::expr first = truth(operands[0]);
        return first && truth(operands[1]);
      }
      default:
        z3::expr sum = constant(term->constant);
        for (std::size_t i = 0; i < operands.size(); ++i)
          sum = sum + constant(term->factors[i]) * number(operands[i]);
        return sum;
    }
  }

  z3::solver& solver_;
  std::unordered_map<Term, z3::expr, Term::Hash> done_;
  int variables_ = 0;
};

/// Fixes `value` at its least, and keeps `model` a solution.
void minimise(z3::solver& solver, z3::model& model, const z3::expr& value) {
  const auto current = [&] { return model.eval(value, true).get_numeral_int64(); };
  for (std::int64_t least = 0; least < current();) {
    const std::int64_t limit = std::min(4 * least, (least + current()) / 2);
    solver.push();
    solver.add(value <= solver.ctx().int_val(limit));
    if (solver.check() == z3::sat) {
      model = solver.get_model();
    } else {
      least = limit + 1;
    }
    solver.pop();
  }
  solver.add(value == solver.ctx().int_val(current()));
}

}  // namespace

Solver::Solver() = default;
Solver::~Solver() = default;

std::optional<std::vector<std::int64_t>> Solver::solve(Term formula,
                                                       const std::vector<Term>& shown) {
  if (formula.uses(uses_nonlinear) || unsolved_.contains(formula)) return std::nullopt;
  if (!context_) context_ = std::make_unique<Context>();
  try {
    z3::solver solver(context_->z3, z3::solver::simple());
    solver.set("rlimit", steps_for_one_check);
    Translation translation(solver);
    solver.add(translation.truth(formula));
    z3::expr_vector wanted(context_->z3);
    for (const Term term : shown) wanted.push_back(translation.number(term));
    if (solver.check() != z3::sat) {
      unsolved_.insert(formula);
      return std::nullopt;
    }
    z3::model model = solver.get_model();
    std::vector<std::int64_t> values;
    for (const z3::expr& value : wanted) {
      minimise(solver, model, value);
      values.push_back(model.eval(value, true).get_numeral_int64());
    }
    return values;
  } catch (const z3::exception&) {
    return std::nullopt;  // some of Z3's parts throw when the budget runs out
  }
}

}  // namespace clkc::races
