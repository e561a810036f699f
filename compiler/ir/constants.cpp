#include "ir/constants.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace clkc::ir {
namespace {

template <class Number>
bool compare(Op op, Number left, Number right) {
  switch (op) {
    case Op::equal:
      return left == right;
    case Op::not_equal:
      return left != right;
    case Op::less:
      return left < right;
    case Op::less_equal:
      return left <= right;
    case Op::greater:
      return left > right;
    default:
      return left >= right;
  }
}

template <class Number>
std::uint64_t encode(const Type* type, Number value) {
  return type->size == 4 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                         : std::bit_cast<std::uint64_t>(static_cast<double>(value));
}

/// Doing a float's arithmetic in double and rounding again gives the same result for these four.
std::optional<std::uint64_t> fold_floating(Op op, const Type* type, double left, double right) {
  const double result = op == Op::add        ? left + right
                        : op == Op::subtract ? left - right
                        : op == Op::multiply ? left * right
                                             : left / right;
  if (std::isnan(result)) return std::nullopt;
  return encode(type, result);
}

std::optional<std::uint64_t> fold_division(Op op, const Expr* left, const Expr* right) {
  if (right->bits == 0) return std::nullopt;
  if (!left->type->is_signed) {
    return op == Op::divide ? left->bits / right->bits : left->bits % right->bits;
  }
  if (right->signed_value() == -1) return op == Op::divide ? -left->bits : 0;
  return op == Op::divide ? left->signed_value() / right->signed_value()
                          : left->signed_value() % right->signed_value();
}

bool write_bytes(const Expr* constant, char* out) {
  if (constant->is_literal()) {
    for (std::uint64_t i = 0; i < constant->type->size; ++i) {
      out[i] = static_cast<char>(constant->bits >> (8 * i));
    }
    return true;
  }
  for (std::size_t i = 0; constant->op == Op::aggregate && i < constant->operands.size(); ++i) {
    const Type* type = constant->type;
    const std::uint64_t offset = type->is_array() ? i * type->element->size
                                 : type->is_union ? 0
                                                  : type->fields[i].offset;
    if (!write_bytes(constant->operand(i), out + offset)) return false;
  }
  return constant->op == Op::aggregate || constant->op == Op::zero;
}

}  // namespace

std::uint64_t wrap(const Type* type, std::uint64_t bits) {
  const unsigned spare = 64 - type->bits();
  return type->is_signed ? static_cast<std::int64_t>(bits << spare) >> spare
                         : bits << spare >> spare;
}

Op opposite_comparison(Op op) {
  switch (op) {
    case Op::equal:
      return Op::not_equal;
    case Op::not_equal:
      return Op::equal;
    case Op::less:
      return Op::greater_equal;
    case Op::less_equal:
      return Op::greater;
    case Op::greater:
      return Op::less_equal;
    default:
      return Op::less;
  }
}

Op mirrored_comparison(Op op) {
  switch (op) {
    case Op::less:
      return Op::greater;
    case Op::less_equal:
      return Op::greater_equal;
    case Op::greater:
      return Op::less;
    case Op::greater_equal:
      return Op::less_equal;
    default:
      return op;
  }
}

std::optional<std::uint64_t> fold_binary(Op op, const Expr* left, const Expr* right) {
  const Type* type = left->type;
  if (op >= Op::equal && op <= Op::greater_equal) {
    if (type->is_floating()) return compare(op, left->floating_value(), right->floating_value());
    return type->is_signed ? compare(op, left->signed_value(), right->signed_value())
                           : compare(op, left->bits, right->bits);
  }
  if (type->is_floating()) {
    return fold_floating(op, type, left->floating_value(), right->floating_value());
  }
  switch (op) {
    case Op::add:
      return left->bits + right->bits;
    case Op::subtract:
      return left->bits - right->bits;
    case Op::multiply:
      return left->bits * right->bits;
    case Op::divide:
    case Op::remainder:
      return fold_division(op, left, right);
    case Op::shift_left:
    case Op::shift_right:
      if (right->bits >= type->bits()) return std::nullopt;
      if (op == Op::shift_left) return left->bits << right->bits;
      return type->is_signed ? left->signed_value() >> right->bits : left->bits >> right->bits;
    case Op::bit_and:
    case Op::logical_and:
      return left->bits & right->bits;
    case Op::bit_xor:
      return left->bits ^ right->bits;
    default:
      return left->bits | right->bits;
  }
}

std::optional<std::uint64_t> fold_cast(const Type* type, const Expr* literal) {
  const Type* from = literal->type;
  if (!from->is_floating()) {
    if (!type->is_floating()) return literal->bits;
    return from->is_signed ? encode(type, literal->signed_value()) : encode(type, literal->bits);
  }
  const double value = literal->floating_value();
  if (type->is_floating()) return encode(type, value);
  const double limit = std::ldexp(1.0, static_cast<int>(type->bits()) - (type->is_signed ? 1 : 0));
  const bool fits = value < limit && std::trunc(value) >= (type->is_signed ? -limit : 0);
  if (!fits) return std::nullopt;
  return value < 0 ? static_cast<std::int64_t>(value) : static_cast<std::uint64_t>(value);
}

std::uint64_t largest_value(const Expr* integer) {
  const Type* type = integer->type;
  if (integer->is_literal()) return integer->bits;
  if (type->is_bool()) return 1;
  std::uint64_t limit = ~std::uint64_t{0};
  if (integer->op == Op::cast && !integer->operand()->type->is_floating() &&
      !integer->operand()->type->is_pointer()) {
    limit = largest_value(integer->operand());
  } else if (integer->op == Op::bit_and) {
    limit = std::min(largest_value(integer->operand(0)), largest_value(integer->operand(1)));
  } else if (integer->op == Op::select) {
    limit = std::max(largest_value(integer->operand(1)), largest_value(integer->operand(2)));
  } else if (integer->is_binary() && integer->operand(1)->is_literal()) {
    const std::uint64_t left = largest_value(integer->operand(0));
    const std::uint64_t right = integer->operand(1)->bits;
    const bool never_negative = !type->is_signed || left <= low_mask(type->bits() - 1);
    if (never_negative && right > 0 && right <= low_mask(type->bits() - 1)) {
      if (integer->op == Op::remainder) limit = right - 1;
      if (integer->op == Op::divide) limit = left / right;
      if (integer->op == Op::shift_right && right < type->bits()) limit = left >> right;
    }
  }
  if (!type->is_signed) return std::min(limit, low_mask(type->bits()));
  return limit <= low_mask(type->bits() - 1) ? limit : ~std::uint64_t{0};
}

std::optional<std::string> bytes_of(const Expr* constant) {
  std::string bytes(constant->type->size, '\0');
  if (!write_bytes(constant, bytes.data())) return std::nullopt;
  return bytes;
}

}  // namespace clkc::ir
