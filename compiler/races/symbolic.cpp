#include "races/symbolic.hpp"

#include <algorithm>

namespace clkc::races {

using ir::Op;

namespace {

constexpr std::size_t most_inputs = 24;

void add_inputs(const Value& from, Value& to) {
  const auto add = [&](const z3::expr& input) {
    const auto is_it = [&](const z3::expr& known) { return z3::eq(known, input); };
    if (!input.is_numeral() && to.inputs.size() < most_inputs &&
        std::ranges::none_of(to.inputs, is_it))
      to.inputs.push_back(input);
  };
  if (from.term) add(*from.term);
  std::ranges::for_each(from.inputs, add);
  for (const auto& [offset, part] : from.parts) add_inputs(part, to);
  to.is_loaded |= from.is_loaded;
  to.has_own_part |= from.has_own_part;
}

z3::expr compare(Op op, bool is_signed, const z3::expr& a, const z3::expr& b) {
  if (op == Op::equal || op == Op::not_equal) return op == Op::equal ? a == b : a != b;
  if (op == Op::greater || op == Op::greater_equal)
    return compare(op == Op::greater ? Op::less : Op::less_equal, is_signed, b, a);
  if (op == Op::less) return is_signed ? a < b : z3::ult(a, b);
  return is_signed ? a <= b : z3::ule(a, b);
}

}  // namespace

Value Value::mixed_with(const Value& other) const {
  Value mixed;
  add_inputs(*this, mixed);
  add_inputs(other, mixed);
  return mixed;
}

Geometry::Geometry(z3::context& context, int rank) {
  for (int d = 0; d < rank; ++d) {
    const auto variable = [&](const char* name) {
      return context.bv_const((name + std::to_string(d)).c_str(), 64);
    };
    extent.push_back(variable("extent"));
    group_size.push_back(variable("group_size"));
    id.push_back(variable("id"));
    group.push_back(variable("group"));
  }
}

z3::expr resized(const z3::expr& term, bool is_signed, unsigned bits) {
  const unsigned from = term.get_sort().bv_size();
  if (bits <= from) return bits == from ? term : term.extract(bits - 1, 0);
  return is_signed ? z3::sext(term, bits - from) : z3::zext(term, bits - from);
}

z3::expr apply(const ir::Expr* node, const std::vector<z3::expr>& operands, z3::expr& defined) {
  const z3::expr& a = operands.front();
  const z3::expr& b = operands.back();
  const bool is_signed = node->operand()->type->is_signed;
  const unsigned bits = node->type->bits();
  const auto truth = [&](const z3::expr& holds) {
    return z3::ite(holds, a.ctx().bv_val(1, 8), a.ctx().bv_val(0, 8));
  };
  if (node->is_comparison()) return truth(compare(node->op, is_signed, a, b));
  switch (node->op) {
    case Op::cast:
      return resized(a, is_signed, bits);
    case Op::negate:
      return -a;
    case Op::bit_not:
      return ~a;
    case Op::logical_not:
      return truth(a == 0);
    case Op::add:
      return a + b;
    case Op::subtract:
      return a - b;
    case Op::multiply:
      return a * b;
    case Op::divide:
    case Op::remainder:
      defined = defined && b != 0;
      if (node->op == Op::divide) return is_signed ? a / b : z3::udiv(a, b);
      return is_signed ? z3::srem(a, b) : z3::urem(a, b);
    case Op::shift_left:
    case Op::shift_right: {
      defined = defined && z3::ult(b, static_cast<int>(bits));
      const z3::expr count = resized(b, false, bits);
      return node->op == Op::shift_left ? z3::shl(a, count)
             : is_signed                ? z3::ashr(a, count)
                                        : z3::lshr(a, count);
    }
    case Op::bit_and:
    case Op::logical_and:
      return a & b;
    case Op::bit_xor:
      return a ^ b;
    default:
      return a | b;
  }
}

}  // namespace clkc::races
