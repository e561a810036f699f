// `_Float16`. A value is its 16 bits, and operations on it are done in `float`, which has enough
// digits that rounding twice changes nothing.
#include "frontend/lower/function_lowering.hpp"

namespace clkc::frontend {

/// The value of a `_Float16` as a `float`.
FunctionLowering::Value FunctionLowering::widen_half(Value half) {
  const ir::Type* single = build_.types.floating(4);
  if (!half->is_literal()) return opencl("clk_half_to_float", single, {half});
  const llvm::APFloat number(llvm::APFloat::IEEEhalf(), llvm::APInt(16, half->bits));
  return build_.floating(single, number.convertToFloat());
}

/// Rounds a `float` or a `double`.
FunctionLowering::Value FunctionLowering::round_to_half(Value real) {
  const ir::Type* bits = build_.types.integer(2, false);
  if (!real->is_literal())
    return opencl(real->type->size == 4 ? "clk_float_to_half" : "clk_double_to_half", bits, {real});
  llvm::APFloat number(real->floating_value());
  bool is_inexact = false;
  number.convert(llvm::APFloat::IEEEhalf(), llvm::APFloat::rmNearestTiesToEven, &is_inexact);
  return build_.literal(bits, number.bitcastToAPInt().getZExtValue());
}

/// Host compilers differ in when they round.
FunctionLowering::HalfRounding FunctionLowering::half_rounding() {
  program_.order.note_dependence();
  const auto* setting = cast<clang::VarDecl>(context_.find("clk::support::half_excess_precision"));
  if (setting->evaluateValue()->getInt() == 0) return HalfRounding::each_operation;
  if (context_.options.host_is_gcc) return HalfRounding::casts_and_stores;
  return clang::QualType(context_.ast.Float16Ty).UseExcessPrecision(context_.ast)
             ? HalfRounding::end_of_arithmetic
             : HalfRounding::each_operation;
}

/// A `_Float16` expression as a `float`, with the excess precision that the host's compiler keeps
/// for an operand of arithmetic.
FunctionLowering::Value FunctionLowering::unrounded(Node node) {
  const Nesting nesting(*this, node);
  node = node->IgnoreParens();
  const auto* operation = dyn_cast<clang::BinaryOperator>(node);
  const auto* sign = dyn_cast<clang::UnaryOperator>(node);
  if (operation != nullptr && (operation->isAdditiveOp() || operation->isMultiplicativeOp()) &&
      half_rounding() != HalfRounding::each_operation) {
    return save(half_operation(operation));
  }
  if (sign != nullptr && sign->getOpcode() == clang::UO_Plus) return unrounded(sign->getSubExpr());
  if (sign != nullptr && sign->getOpcode() == clang::UO_Minus)
    return build_.unary(ir::Op::negate, unrounded(sign->getSubExpr()));
  if (half_rounding() != HalfRounding::casts_and_stores) return widen_half(value(node));

  if (operation != nullptr && operation->isCommaOp()) {
    discard(operation->getLHS());
    return unrounded(operation->getRHS());
  }
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(node))
    return choose(choice, [&](Node arm) { return unrounded(arm); });
  if (const auto* promotion = dyn_cast<clang::ImplicitCastExpr>(node);
      promotion != nullptr && promotion->getCastKind() == clang::CK_IntegralToFloating &&
      !promotion->isPartOfExplicitCast()) {
    Node integer = promotion->getSubExpr();
    return convert(value(integer), integer->getType(), context_.ast.FloatTy);
  }
  if (const auto* literal = dyn_cast<clang::FloatingLiteral>(node)) {
    const clang::SourceManager& sources = context_.ast.getSourceManager();
    llvm::SmallString<32> buffer;
    std::string digits = clang::Lexer::getSpelling(sources.getSpellingLoc(literal->getLocation()),
                                                   buffer, sources, context_.ast.getLangOpts())
                             .drop_back(std::size("f16") - 1)
                             .str();
    std::erase(digits, '\'');
    return build_.floating(build_.types.floating(4),
                           llvm::APFloat(llvm::APFloat::IEEEsingle(), digits).convertToFloat());
  }
  return widen_half(value(node));
}

/// The same for an operand of a comparison or a conversion.
FunctionLowering::Value FunctionLowering::half_operand(Node node) {
  const bool is_read = node->IgnoreParenLValueCasts()->isGLValue();
  return !is_read && half_rounding() == HalfRounding::casts_and_stores ? unrounded(node)
                                                                       : widen_half(value(node));
}

/// `amount` is a `float`. The target may be an integer.
void FunctionLowering::update_half(const Place& target, Value amount,
                                   const clang::CompoundAssignOperator* node) {
  const clang::QualType type = node->getLHS()->getType();
  const clang::QualType single = context_.ast.FloatTy;
  const bool rounds = !type->isFloat16Type() && half_rounding() == HalfRounding::each_operation;
  const auto rounded = [&](Value real) { return rounds ? widen_half(round_to_half(real)) : real; };
  Value old = rounded(convert(read(target, type), type, single));
  Value updated = arithmetic(clang::BinaryOperator::getOpForCompoundAssignment(node->getOpcode()),
                             old, amount, single);
  write(target, convert(rounded(updated), single, type));
}

/// Arithmetic or a comparison, without the last rounding.
FunctionLowering::Value FunctionLowering::half_operation(const clang::BinaryOperator* node) {
  const Values values = operands_of(node, [&](Node operand) {
    return node->isComparisonOp() ? half_operand(operand) : unrounded(operand);
  });
  if (node->getOpcode() == clang::BO_Cmp)
    return three_way(node, save(values[0]), save(values[1]), context_.ast.FloatTy);
  return arithmetic(node->getOpcode(), values[0], values[1], context_.ast.FloatTy);
}

}  // namespace clkc::frontend
