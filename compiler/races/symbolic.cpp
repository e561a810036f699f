#include "races/symbolic.hpp"

#include <algorithm>

namespace clkc::races {

using ir::Op;

namespace {

constexpr std::size_t most_inputs = 24;
constexpr std::size_t most_choices = 4;

void add_inputs(const Value& from, Value& to) {
  const auto add = [&](Term input) {
    if (to.inputs.size() < most_inputs && std::ranges::count(to.inputs, input) == 0)
      to.inputs.push_back(input);
  };
  if (from.term) add(from.term);
  std::ranges::for_each(from.inputs, add);
  for (const Value::Part& part : from.parts) add_inputs(part.value, to);
  to.is_loaded |= from.is_loaded;
  to.picks_input |= from.picks_input;
  to.has_own_part |= from.has_own_part;
  to.hides_test |= from.hides_test || (from.term && from.term.is_truth());
}

/// Without what is known about single parts.
Value rest_of(const Value& whole) {
  return {
      whole.term,       {}, {}, whole.inputs, whole.is_loaded, whole.has_own_part, whole.hides_test,
      whole.picks_input};
}

std::vector<Term> either_candidates(const Value& first, const Value& second) {
  std::vector<Term> all = first.candidates();
  const std::vector<Term> others = second.candidates();
  if (all.empty() || others.empty()) return {};
  for (const Term each : others) {
    if (std::ranges::count(all, each) == 0) all.push_back(each);
  }
  if (all.size() > most_choices) all.clear();
  return all;
}

/// C++ rounds towards zero.
Term truncated(Term (*rounded_down)(Term, Term), Term a, Term b, Term& is_defined) {
  if (b->range.high < 1) return {};
  is_defined = both(is_defined, is_natural(b + -1));
  return select(is_natural(a), rounded_down(a, b), rounded_down(a * -1, b) * -1);
}

}  // namespace

Value Value::mixed_with(const Value& other) const {
  Value mixed;
  add_inputs(*this, mixed);
  add_inputs(other, mixed);
  return mixed;
}

Value Value::as_unknown() const { return mixed_with({}); }

Value Value::part(std::uint64_t offset, const ir::Type* type) const {
  Value found = rest_of(*this);
  for (const Part& each : parts) {
    if (each.offset == offset && !type->is_aggregate()) {
      const bool is_same = each.type == type || (each.type->is_pointer() && type->is_pointer());
      return is_same ? each.value : each.value.as_unknown();
    }
    if (each.offset >= offset && each.offset < offset + type->size)
      found.parts.push_back({each.offset - offset, each.type, each.value});
  }
  return type->is_aggregate() ? found : found.as_unknown();
}

void Value::set_part(std::uint64_t offset, const ir::Type* type, const Value& value) {
  std::erase_if(parts, [&](const Part& each) {
    return each.offset + each.type->size > offset && each.offset < offset + type->size;
  });
  if (!type->is_aggregate()) return parts.push_back({offset, type, value});
  for (const Part& each : value.parts)
    parts.push_back({offset + each.offset, each.type, each.value});
  add_inputs(rest_of(value), *this);
}

Value chosen(const Value& test, const Value& first, const Value& second) {
  if (test.term && test.term.is_constant()) return test.term.is(0) ? second : first;
  if (first.term && second.term && first.object == second.object) {
    if (first.term == second.term) return first;
    if (test.term) return {select(test.term, first.term, second.term), first.object};
  }
  Value result = rest_of(first).mixed_with(rest_of(second));
  if (first.object == second.object) {
    result.object = first.object;
    result.choices = either_candidates(first, second);
  }
  if (first.term != second.term || first.inputs != second.inputs) {
    add_inputs(test, result);
    result.picks_input |= !test.term;
  }
  for (const Value::Part& each : first.parts) {
    result.parts.push_back(
        {each.offset, each.type, chosen(test, each.value, second.part(each.offset, each.type))});
  }
  return result;
}

Interval range_of(const ir::Type* type) {
  const Int size = Int{1} << (type->is_bool() ? 1 : type->bits());
  return type->is_signed ? Interval{-size / 2, size / 2 - 1} : Interval{0, size - 1};
}

Term apply(Op op, Term a, Term b, Term& is_defined) {
  switch (op) {
    case Op::cast:
      return a;
    case Op::negate:
      return a * -1;
    case Op::bit_not:
      return a * -1 + -1;
    case Op::logical_not:
      return is_zero(a);
    case Op::add:
      return a + b;
    case Op::subtract:
      return a - b;
    case Op::multiply:
      return a * b;
    case Op::divide:
      return truncated(quotient, a, b, is_defined);
    case Op::remainder:
      return truncated(modulo, a, b, is_defined);
    case Op::shift_left:
    case Op::shift_right: {
      if (!b.is_constant() || b->constant < 0 || b->constant >= 64) return {};
      const Term power = a->owner->constant(Int{1} << b->constant);
      return op == Op::shift_left ? a * power : quotient(a, power);
    }
    case Op::bit_and:
      return bit_and(a, b);
    case Op::bit_or:
      return a + b - bit_and(a, b);
    case Op::bit_xor:
      return a + b - bit_and(a, b) * 2;
    case Op::equal:
      return is_zero(a - b);
    case Op::not_equal:
      return is_true(a - b);
    case Op::less:
      return is_natural(b - a + -1);
    case Op::less_equal:
      return is_natural(b - a);
    case Op::greater:
      return is_natural(a - b + -1);
    case Op::greater_equal:
      return is_natural(a - b);
    case Op::logical_and:
      return both(a, b);
    case Op::logical_or:
      return either(a, b);
    default:
      return {};
  }
}

}  // namespace clkc::races
