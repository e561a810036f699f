#include "frontend/lower/atomic_fixes.hpp"

namespace clkc::frontend {
namespace {

bool fits_atomic_ref(const clang::ASTContext& ast, const clang::Expr* target) {
  const clang::QualType type = target->getType();
  return type->isBuiltinType() && type->isArithmeticType() && !target->refersToBitField() &&
         (ast.getTypeSize(type) == 32 || ast.getTypeSize(type) == 64);
}

bool has_atomic_form(clang::BinaryOperatorKind operation) {
  return clang::BinaryOperator::isAdditiveOp(operation) ||
         clang::BinaryOperator::isBitwiseOp(operation);
}

/// What stands between the target and `operand`, once the target is wrapped.
struct Respelling {
  std::string text;
  const clang::Expr* operand;
};

/// For `x = x + operand` and `x = std::max(x, operand)`.
std::optional<Respelling> respell(const clang::ASTContext& ast, const clang::Expr* target,
                                  const clang::Expr* value) {
  const auto is_target = [&](const clang::Expr* node) {
    llvm::FoldingSetNodeID first;
    llvm::FoldingSetNodeID second;
    node->IgnoreParenImpCasts()->Profile(first, ast, true);
    target->IgnoreParenImpCasts()->Profile(second, ast, true);
    return first == second;
  };
  value = value->IgnoreImplicit();
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(value);
      binary != nullptr && has_atomic_form(binary->getOpcode()) && is_target(binary->getLHS())) {
    return Respelling{") " + binary->getOpcodeStr().str() + "= ", binary->getRHS()};
  }
  const auto* call = dyn_cast<clang::CallExpr>(value);
  if (call == nullptr || call->getDirectCallee() == nullptr || call->getNumArgs() != 2 ||
      !is_target(call->getArg(0))) {
    return std::nullopt;
  }
  const std::string name = plain_name(call->getDirectCallee());
  if (name != "std::min" && name != "std::max") return std::nullopt;
  return Respelling{").fetch_" + call->getDirectCallee()->getNameAsString() + "(", call->getArg(1)};
}

}  // namespace

void note_atomic_fix(const Context& context, const clang::Expr* update, const clang::Expr* target) {
  const ir::Location location = context.locate(update->getExprLoc());
  if (location.in_library || !target->getBeginLoc().isFileID() || !target->getEndLoc().isFileID() ||
      !fits_atomic_ref(context.ast, target)) {
    return;
  }
  ir::AtomicFix fix{{context.locate(target->getBeginLoc()), context.locate(target->getEndLoc()),
                     "clk::atomic_ref(", ")"}};
  const auto* binary = dyn_cast<clang::BinaryOperator>(update);
  if (binary == nullptr) {
    if (!target->getType()->isIntegerType()) return;
  } else if (binary->isCompoundAssignmentOp()) {
    if (!has_atomic_form(clang::BinaryOperator::getOpForCompoundAssignment(binary->getOpcode())))
      return;
  } else if (const auto shorter = respell(context.ast, target, binary->getRHS());
             shorter && shorter->operand->getBeginLoc().isFileID()) {
    fix.edit.after = shorter->text;
    fix.edit.resume = context.locate(shorter->operand->getBeginLoc());
  } else {
    fix.only_stores = true;
  }
  context.module.atomic_fixes[location.token] = std::move(fix);
}

}  // namespace clkc::frontend
