#include "analysis/terms.hpp"

#include <algorithm>
#include <ranges>

#include "ir/walk.hpp"

namespace clkc::analysis {

using namespace ir;

namespace {

/// A product of long sums stays an atom, or terms could grow exponentially.
constexpr std::size_t most_products = 64;

void accumulate(Term& term, const Term::Product& product, std::uint64_t factor) {
  std::int64_t& sum = term.factors[product];
  sum = static_cast<std::int64_t>(static_cast<std::uint64_t>(sum) + factor);
  if (sum == 0) term.factors.erase(product);
}

Term size_of(const Type* type) { return constant_term(static_cast<std::int64_t>(type->size)); }

}  // namespace

Term constant_term(std::int64_t value) { return value != 0 ? Term{{{{}, value}}} : Term{}; }

std::optional<std::int64_t> Term::constant() const {
  if (factors.empty()) return 0;
  if (factors.size() == 1 && factors.begin()->first.empty()) return factors.begin()->second;
  return std::nullopt;
}

std::optional<Term> Term::divided_by(std::int64_t divisor) const {
  Term quotient = *this;
  for (auto& [product, factor] : quotient.factors) {
    if (divisor <= 0 || factor % divisor != 0) return std::nullopt;
    factor /= divisor;
  }
  return quotient;
}

Term operator+(Term left, const Term& right) {
  for (const auto& [product, factor] : right.factors) accumulate(left, product, factor);
  return left;
}

Term operator-(const Term& left, const Term& right) { return left + right * constant_term(-1); }

Term operator*(const Term& left, const Term& right) {
  Term result;
  for (const auto& [first, first_factor] : left.factors) {
    for (const auto& [second, second_factor] : right.factors) {
      Term::Product product;
      std::ranges::merge(first, second, std::back_inserter(product));
      accumulate(result, product, static_cast<std::uint64_t>(first_factor) * second_factor);
    }
  }
  return result;
}

std::optional<Term> Terms::address_of(const Expr* place) {
  if (place->op == Op::deref) return of(place->operand());
  const std::optional<Term> whole = place->is_part() ? address_of(place->operand()) : std::nullopt;
  if (!whole) return std::nullopt;
  return *whole + (place->op == Op::member
                       ? constant_term(static_cast<std::int64_t>(place->field->offset))
                       : of(place->operand(1)) * size_of(place->type));
}

std::optional<Term> Terms::arithmetic(const Expr* node) {
  const Type* type = node->type;
  if (!type->is_integer() && !type->is_pointer()) return std::nullopt;
  if (node->is_literal()) return constant_term(node->signed_value());
  const auto operand = [&](std::size_t i) { return of(node->operand(i)); };
  const bool is_wide = type->size == 8 || (type->size == 4 && width_ == Width::of_indexes);
  switch (node->op) {
    case Op::bounded:
      return operand(0);
    case Op::address:
      return address_of(node->operand());
    case Op::pointer_add:
      return operand(0) + operand(1) * size_of(type->element);
    case Op::byte_offset:
      return operand(0) + operand(1);
    case Op::pointer_difference:
      return (operand(0) - operand(1))
          .divided_by(static_cast<std::int64_t>(node->operand()->type->element->size));
    case Op::cast: {
      const Type* from = node->operand()->type;
      if (from->is_integer() && (is_wide || preserves_value(from, type))) return operand(0);
      return std::nullopt;
    }
    default:
      break;
  }
  // Signed arithmetic does not overflow.
  if (!is_wide && (!type->is_signed || type->size < 4)) return std::nullopt;
  if (node->op == Op::negate) return Term() - operand(0);
  if (node->op == Op::add) return operand(0) + operand(1);
  if (node->op == Op::subtract) return operand(0) - operand(1);
  if (node->op == Op::shift_left && is_wide && node->operand(1)->is_literal() &&
      node->operand(1)->bits < 31)
    return operand(0) * constant_term(std::int64_t{1} << node->operand(1)->bits);
  if (node->op != Op::multiply) return std::nullopt;
  Term product = operand(0) * operand(1);
  return product.factors.size() <= most_products ? std::optional(std::move(product)) : std::nullopt;
}

Term Terms::of(const Expr* value) {
  if (std::optional<Term> sum = arithmetic(value)) return std::move(*sum);
  std::vector<Term> operands;
  operands.reserve(value->operands.size());
  for (const Expr* operand : value->operands) operands.push_back(of(operand));
  const void* named = value->variable != nullptr ? static_cast<const void*>(value->variable)
                      : value->field != nullptr  ? static_cast<const void*>(value->field)
                                                 : value->callee;
  const auto [entry, is_new] = numbers_.try_emplace(
      Key{value->op, value->type, value->bits, named,
          value->builtin != nullptr ? value->builtin->name : "", std::move(operands)},
      atoms_.size());
  if (is_new) atoms_.push_back(value);
  return {{{{entry->second}, 1}}};
}

bool Terms::mentions(const Term& term, const Variable* variable) const {
  return std::ranges::any_of(term.factors, [&](const auto& each) {
    return std::ranges::any_of(
        each.first, [&](std::size_t number) { return ir::mentions(atoms_[number], variable); });
  });
}

std::optional<Terms::Linear> Terms::linear_in(const Term& term, Variable* variable) {
  const std::size_t wanted = of(build_.variable(variable)).factors.begin()->first.front();
  Linear parts;
  for (const auto& [product, factor] : term.factors) {
    Term::Product others = product;
    const auto found = std::ranges::find(others, wanted);
    const bool has_it = found != others.end();
    if (has_it) others.erase(found);
    accumulate(has_it ? parts.factor : parts.rest, others, factor);
  }
  if (mentions(parts.factor, variable) || mentions(parts.rest, variable)) return std::nullopt;
  return parts;
}

const Expr* Terms::as_expression(const Term& term, const Type* type) {
  const Expr* sum = build_.zero(type);
  // What is added comes before what is subtracted, and a constant last.
  for (const bool is_negative : {false, true}) {
    for (const auto& [atoms, factor] : term.factors | std::views::reverse) {
      if ((factor < 0) != is_negative) continue;
      const auto bits = static_cast<std::uint64_t>(factor);
      const Expr* product = build_.literal(type, is_negative ? -bits : bits);
      for (const std::size_t number : atoms) {
        if (!atoms_[number]->type->is_integer()) return nullptr;
        product = build_.binary(Op::multiply, product, build_.cast(type, atoms_[number]));
      }
      sum = build_.binary(is_negative ? Op::subtract : Op::add, sum, product);
    }
  }
  return sum;
}

}  // namespace clkc::analysis
