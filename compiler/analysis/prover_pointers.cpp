// What the prover knows of pointers, as bytes into a range or variable, and of structs' members.
#include <algorithm>

#include "analysis/prover.hpp"

namespace clkc::analysis {

using namespace ir;

Span Prover::number(std::int64_t value) {
  Span span = bounds_.constant({value, value});
  span.polynomial = polynomials_.constant(value);
  return span;
}

Span Prover::moved(Span pointer, const Expr* count, std::uint64_t size, const State& state) {
  // A 64-bit count wraps as the address does.
  const Span steps = count->type->size == 8 ? evaluate(count, state) : exact(count, state);
  return moved(pointer, steps, size);
}

Span Prover::moved(Span pointer, Span steps, std::uint64_t size) {
  if (pointer.base == nullptr) return unknown(&u64_);
  const Span stride = number(static_cast<std::int64_t>(size));
  Span result = bounds_.apply("add", pointer, bounds_.apply("multiply", steps, stride));
  result.base = pointer.base;
  result.polynomial = polynomials_.sum(pointer.polynomial,
                                       polynomials_.product(steps.polynomial, stride.polynomial));
  return bounds_.fit(result, build_.types.i64());
}

Span Prover::start_of(const Variable* variable) {
  Span start = number(0);
  start.base = variable;
  return start;
}

Span Prover::address_of(const Expr* place, const State& state) {
  switch (place->op) {
    case Op::variable:
      return place->type->is_aggregate() ? start_of(place->variable) : unknown(&u64_);
    case Op::deref:
      return evaluate(place->operand(), state);
    case Op::member:
      return moved(address_of(place->operand(), state), number(1), place->field->offset);
    default:
      return moved(address_of(place->operand(), state), place->operand(1), place->type->size,
                   state);
  }
}

std::optional<Span> Prover::compute_pointer(const Expr* node, const State& state) {
  switch (node->op) {
    case Op::variable:
      if (node->type->is_pointer() && std::ranges::any_of(kernel_.arguments, [&](const auto& each) {
            return each.kind == Argument::Kind::range && each.variable == node->variable;
          }))
        return start_of(node->variable);
      return std::nullopt;
    case Op::address:
      return address_of(node->operand(), state);
    case Op::pointer_add:
    case Op::byte_offset:
      return moved(evaluate(node->operand(), state), node->operand(1),
                   node->op == Op::pointer_add ? node->type->element->size : 1, state);
    case Op::pointer_difference: {
      const Span left = evaluate(node->operand(0), state);
      const Span right = evaluate(node->operand(1), state);
      if (left.base == nullptr || left.base != right.base) return unknown(node->type);
      Span bytes = bounds_.apply("subtract", left, right);
      bytes.low_known = left.low_known && right.high_known;
      bytes.high_known = left.high_known && right.low_known;
      return bounds_.apply("divide", bytes,
                           number(static_cast<std::int64_t>(node->operand()->type->element->size)));
    }
    default:
      return std::nullopt;
  }
}

Span Prover::either(Span first, Span second, const Type* type) {
  if (is_whole_number(type))
    return bounds_.apply("either", bounds_.fit(first, type), bounds_.fit(second, type));
  Span both = bounds_.apply("either", first, second);
  if (first.base == second.base) both.base = first.base;
  return both;
}

Span Prover::record_of(const Expr* aggregate, std::vector<Span> members) {
  Span record = unknown(&u64_);
  if (!aggregate->type->is_record() || aggregate->type->is_union ||
      has_overlaid_data(aggregate->type))
    return record;
  for (std::size_t i = 0; i < members.size(); ++i)
    members[i] = with_polynomial(members[i], aggregate->operand(i)->type);
  records_.push_back(std::move(members));
  record.record = records_.size();
  return record;
}

Span Prover::with_polynomial(Span value, const Type* type) {
  if (value.polynomial != 0 || (!type->is_integer() && value.base == nullptr)) return value;
  value.polynomial = polynomials_.symbol(type->is_integer() ? bounds_.fit(value, type) : value);
  return value;
}

}  // namespace clkc::analysis
