// Built-in operators and conversions. `_Complex` and `__int128` are records of two numbers.
#include <map>

#include "frontend/lower/function_lowering.hpp"
#include "ir/constants.hpp"

namespace clkc::frontend {
namespace {

using ir::Op;

Op operation_of(clang::BinaryOperatorKind kind) {
  static const std::map<clang::BinaryOperatorKind, Op> operations = {
      {clang::BO_Add, Op::add},         {clang::BO_Sub, Op::subtract},
      {clang::BO_Mul, Op::multiply},    {clang::BO_Div, Op::divide},
      {clang::BO_Rem, Op::remainder},   {clang::BO_Shl, Op::shift_left},
      {clang::BO_Shr, Op::shift_right}, {clang::BO_And, Op::bit_and},
      {clang::BO_Or, Op::bit_or},       {clang::BO_Xor, Op::bit_xor},
      {clang::BO_EQ, Op::equal},        {clang::BO_NE, Op::not_equal},
      {clang::BO_LT, Op::less},         {clang::BO_LE, Op::less_equal},
      {clang::BO_GT, Op::greater},      {clang::BO_GE, Op::greater_equal}};
  return operations.at(kind);
}

bool is_complex(const ir::Expr* value) {
  return value->type->is_record() && value->type->fields.front().type->is_floating();
}

}  // namespace

FunctionLowering::Value FunctionLowering::part(Value record, std::size_t position) {
  return build_.member(record, &record->type->fields[position]);
}

/// `type` is that of the left operand.
FunctionLowering::Value FunctionLowering::arithmetic(clang::BinaryOperatorKind kind, Value left,
                                                     Value right, clang::QualType type) {
  const Op op = operation_of(kind);
  if (is_complex(left) || is_complex(right)) return complex_arithmetic(op, save(left), save(right));
  if (type->isMemberFunctionPointerType()) {
    Value equal = call_support("same_method", {left, right});
    return op == Op::equal ? equal : build_.unary(Op::logical_not, equal);
  }
  if (op == Op::add && right->type->is_pointer()) std::swap(left, right);
  const bool counts = op == Op::shift_left || op == Op::shift_right || left->type->is_pointer();
  if (counts && right->type->is_record()) right = part(right, 0);
  if (left->type->is_record()) {
    return wide_arithmetic(op, left, right, type->isSignedIntegerOrEnumerationType());
  }
  const bool may_overflow = op == Op::add || op == Op::subtract || op == Op::multiply;
  if (may_overflow && left->type->is_integer() && context_.options.wraps) {
    const ir::Type* wrapping =
        build_.types.integer(left->type->size, false);  // as -fwrapv promises
    return build_.cast(
        left->type, build_.binary(op, build_.cast(wrapping, left), build_.cast(wrapping, right)));
  }
  if (!left->type->is_pointer() || (op != Op::add && op != Op::subtract)) {
    return build_.binary(op, left, right);
  }
  if (left->type->element->size == 0) context_.unsupported(here_, "arithmetic on 'void*'");
  if (right->type->is_pointer()) return build_.pointer_difference(left, right);
  if (op == Op::subtract) right = build_.unary(Op::negate, build_.cast(build_.types.i64(), right));
  return build_.pointer_add(left, right);
}

/// One operand may be real, and then has no imaginary zero to take part.
FunctionLowering::Value FunctionLowering::complex_arithmetic(Op op, Value left, Value right) {
  const ir::Type* type = (is_complex(left) ? left : right)->type;
  const ir::Type* real = type->fields.front().type;
  const auto re = [&](Value z) { return is_complex(z) ? part(z, 0) : z; };
  const auto im = [&](Value z) { return is_complex(z) ? part(z, 1) : build_.zero(real); };
  const auto pair = [&](Value x, Value y) { return build_.aggregate(type, {x, y}); };
  Value first = build_.binary(op, re(left), re(right));
  if (op == Op::equal || op == Op::not_equal) {
    return build_.binary(op == Op::equal ? Op::logical_and : Op::logical_or, first,
                         build_.binary(op, im(left), im(right)));
  }
  if (op == Op::add || op == Op::subtract) {
    if (!is_complex(right)) return pair(first, im(left));
    if (!is_complex(left))
      return pair(first, op == Op::add ? im(right) : build_.unary(Op::negate, im(right)));
    return pair(first, build_.binary(op, im(left), im(right)));
  }
  if (!is_complex(right)) return pair(first, build_.binary(op, im(left), right));
  if (!is_complex(left) && op == Op::multiply)
    return pair(first, build_.binary(op, left, im(right)));
  return call_support(
      std::string(op == Op::multiply ? "cmul" : "cdiv") + (real->size == 4 ? "f" : ""),
      {pair(re(left), im(left)), right});
}

FunctionLowering::Value FunctionLowering::wide_arithmetic(Op op, Value left, Value right,
                                                          bool is_signed) {
  static const std::map<Op, std::string> names = {
      {Op::add, "add"},       {Op::subtract, "subtract"},       {Op::multiply, "multiply"},
      {Op::divide, "divide"}, {Op::remainder, "remainder"},     {Op::shift_left, "shift_left"},
      {Op::bit_and, "and"},   {Op::shift_right, "shift_right"}, {Op::bit_or, "or"},
      {Op::bit_xor, "xor"}};
  const auto found = names.find(op);
  const std::string name = found != names.end() ? found->second : "compare";
  if (!right->type->is_record()) right = build_.cast(build_.types.u32(), right);
  const bool has_signed_form = is_signed && program_.support("wide_signed_" + name) != nullptr;
  Value result = call_support((has_signed_form ? "wide_signed_" : "wide_") + name, {left, right});
  return found != names.end() ? result : build_.binary(op, result, build_.zero(result->type));
}

FunctionLowering::Value FunctionLowering::convert(Value value, clang::QualType from,
                                                  clang::QualType to) {
  const ir::Type* type = types_.lower_value(to, here_);
  if (from->isMemberPointerType() && type->is_bool()) {
    if (value->type->is_record()) return build_.cast(type, part(value, 0));
    return build_.binary(Op::not_equal, value, build_.literal(value->type, -1));
  }
  if (from->isFloat16Type() && !to->isFloat16Type())
    return convert(widen_half(value), context_.ast.FloatTy, to);
  if (to->isFloat16Type() && !from->isFloat16Type()) {
    if (is_complex(value)) value = part(save(value), 0);
    // An integer that `float` would round is too large anyway.
    return round_to_half(value->type->is_floating() ? value
                                                    : convert(value, from, context_.ast.FloatTy));
  }
  if (value->type == type) return value;
  if (const auto* complex = to->getAs<clang::ComplexType>()) {
    const ir::Type* real = type->fields.front().type;
    if (!is_complex(value)) {
      return build_.aggregate(type,
                              {convert(value, from, complex->getElementType()), build_.zero(real)});
    }
    value = save(value);
    return build_.aggregate(type,
                            {build_.cast(real, part(value, 0)), build_.cast(real, part(value, 1))});
  }
  if (value->type->is_record()) {
    value = save(value);
    if (type->is_bool()) {
      return build_.binary(Op::logical_or, build_.cast(type, part(value, 0)),
                           build_.cast(type, part(value, 1)));
    }
    if (is_complex(value) || type->is_integer()) return build_.cast(type, part(value, 0));
    return call_support(type->size == 4 ? "wide_to_float" : "wide_to_double",
                        {value, build_.boolean(from->isSignedIntegerOrEnumerationType())});
  }
  if (!type->is_record()) return build_.cast(type, value);
  if (value->type->is_floating()) {
    return call_support(value->type->size == 4 ? "wide_from_float" : "wide_from_double", {value});
  }
  value = save(value);
  const ir::Type* word = build_.types.u64();
  Value high = build_.zero(word);
  if (value->type->is_signed) {
    high = build_.cast(word, build_.binary(Op::shift_right, build_.cast(build_.types.i64(), value),
                                           build_.literal(build_.types.i32(), 63)));
  }
  return build_.aggregate(type, {build_.cast(word, value), high});
}

}  // namespace clkc::frontend
