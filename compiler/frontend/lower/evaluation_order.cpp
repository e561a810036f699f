#include "frontend/lower/evaluation_order.hpp"

#include <numeric>

namespace clkc::frontend {
namespace {

using Expression = const clang::Expr*;

/// The variable that the expression names, unless that is a reference or a capture.
const clang::VarDecl* plain_variable(Expression node) {
  const auto* name = dyn_cast<clang::DeclRefExpr>(node->IgnoreParenImpCasts());
  const auto* variable = name != nullptr ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
  const bool is_plain = variable != nullptr && !variable->getType()->isReferenceType() &&
                        !name->refersToEnclosingVariableOrCapture();
  return is_plain ? variable : nullptr;
}

/// Whether it is part of a local variable, or of the object that a constructor is building.
bool is_own_object(Expression place, const clang::FunctionDecl* function) {
  place = place->IgnoreParenImpCasts();
  if (const auto* member = dyn_cast<clang::MemberExpr>(place)) {
    if (member->getMemberDecl()->getType()->isReferenceType()) return false;
    return member->isArrow() ? isa<clang::CXXThisExpr>(member->getBase()->IgnoreParenImpCasts()) &&
                                   isa<clang::CXXConstructorDecl>(function)
                             : is_own_object(member->getBase(), function);
  }
  if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(place)) {
    return element->getBase()->IgnoreParenImpCasts()->getType()->isArrayType() &&
           is_own_object(element->getBase(), function);
  }
  const clang::VarDecl* variable = plain_variable(place);
  return variable != nullptr && variable->hasLocalStorage();
}

template <class Test>
bool any_part(const clang::Stmt* node, const Test& test) {
  return node != nullptr && (test(node) || llvm::any_of(node->children(), [&](const auto* child) {
                               return any_part(child, test);
                             }));
}

const clang::BinaryOperator* as_arithmetic(Expression node) {
  const auto* binary = dyn_cast<clang::BinaryOperator>(node->IgnoreParenCasts());
  return binary != nullptr && (binary->isAdditiveOp() || binary->isMultiplicativeOp()) ? binary
                                                                                       : nullptr;
}

bool is_negation(Expression node) {
  const auto* unary = dyn_cast<clang::UnaryOperator>(node);
  return unary != nullptr &&
         (unary->getOpcode() == clang::UO_Minus || unary->getOpcode() == clang::UO_Not);
}

/// Whether g++ may move a sign out of it. It regroups differences only where they cannot overflow.
bool has_movable_sign(Expression node, bool regroups) {
  if (is_negation(node->IgnoreParenCasts())) return true;
  const clang::BinaryOperator* binary = as_arithmetic(node);
  return binary != nullptr && ((regroups && binary->getOpcode() == clang::BO_Sub) ||
                               has_movable_sign(binary->getLHS(), regroups) ||
                               has_movable_sign(binary->getRHS(), regroups));
}

/// Whether the test holds for a term of the formula, outside any call.
bool any_term(Expression formula, const std::function<bool(Expression)>& test) {
  formula = formula->IgnoreParenCasts();
  const auto* binary = dyn_cast<clang::BinaryOperator>(formula);
  return binary != nullptr ? any_term(binary->getLHS(), test) || any_term(binary->getRHS(), test)
                           : test(formula);
}

/// Whether it is a product with a constant factor, which g++ moves outwards.
bool is_scaled(Expression node, const clang::ASTContext& ast) {
  const clang::BinaryOperator* product = as_arithmetic(node);
  if (product == nullptr || product->getOpcode() != clang::BO_Mul) return false;
  return llvm::any_of(std::array{product->getLHS(), product->getRHS()}, [&](Expression factor) {
    return factor->isEvaluatable(ast) || is_scaled(factor, ast);
  });
}

/// Whether a part has a constant value in spite of its effects, as `f() & 0` does. g++ moves those
/// effects to the front.
bool has_absorbed_part(Expression node, const clang::ASTContext& ast) {
  const auto* binary = dyn_cast<clang::BinaryOperator>(node->IgnoreParenCasts());
  if (binary == nullptr || binary->isEvaluatable(ast)) return false;
  return llvm::any_of(std::array{binary->getLHS(), binary->getRHS()}, [&](Expression operand) {
    clang::Expr::EvalResult constant;
    if (!operand->EvaluateAsInt(constant, ast)) return has_absorbed_part(operand, ast);
    return binary->getOpcode() == clang::BO_Or
               ? constant.Val.getInt().isAllOnes()
               : constant.Val.getInt().isZero() &&
                     (binary->getOpcode() == clang::BO_And || binary->getOpcode() == clang::BO_Mul);
  });
}

/// Whether the test holds for the formula or for one inside it, outside any call.
bool any_operation(Expression formula,
                   const std::function<bool(const clang::BinaryOperator*)>& test) {
  formula = formula->IgnoreParenCasts();
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(formula))
    return unary->isArithmeticOp() && any_operation(unary->getSubExpr(), test);
  const auto* binary = dyn_cast<clang::BinaryOperator>(formula);
  return binary != nullptr && !binary->isLogicalOp() && !binary->isAssignmentOp() &&
         (test(binary) || any_operation(binary->getLHS(), test) ||
          any_operation(binary->getRHS(), test));
}

/// What is left after taking off operations that may do nothing but change a sign, as `1 * x`.
Expression without_identities(Expression node, const clang::ASTContext& ast) {
  node = node->IgnoreParenCasts();
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(node))
    return unary->isArithmeticOp() ? without_identities(unary->getSubExpr(), ast) : node;
  const auto* binary = dyn_cast<clang::BinaryOperator>(node);
  if (binary == nullptr || binary->isAssignmentOp()) return node;
  const auto is_neutral = [&](Expression operand) {
    clang::Expr::EvalResult constant;
    if (!operand->EvaluateAsInt(constant, ast)) return false;
    const llvm::APInt& number = constant.Val.getInt();
    if (binary->isMultiplicativeOp()) return number.isOne() || number.isAllOnes();
    return binary->getOpcode() == clang::BO_And ? number.isAllOnes() : number.isZero();
  };
  if (binary->isCommaOp() || is_neutral(binary->getLHS()))
    return without_identities(binary->getRHS(), ast);
  return is_neutral(binary->getRHS()) ? without_identities(binary->getLHS(), ast) : node;
}

bool is_unconverted(Expression node, const clang::ASTContext& ast) {
  const auto* conversion = dyn_cast<clang::CastExpr>(node->IgnoreParens());
  return conversion == nullptr ||
         (ast.hasSameUnqualifiedType(node->getType(), conversion->getSubExpr()->getType()) &&
          is_unconverted(conversion->getSubExpr(), ast));
}

/// The `a` of `-a + b`, which g++ turns into `b - a`. Null where it may fold either sign otherwise.
Expression subtracted_in(const clang::BinaryOperator* node) {
  const auto* sign = dyn_cast<clang::UnaryOperator>(node->getLHS()->IgnoreParens());
  if (node->getOpcode() != clang::BO_Add || sign == nullptr ||
      sign->getOpcode() != clang::UO_Minus || node->getType()->isFloat16Type() ||
      has_movable_sign(node->getRHS(), false))
    return nullptr;
  Expression operand = sign->getSubExpr()->IgnoreParenImpCasts();
  const auto* call = dyn_cast<clang::CallExpr>(operand);
  const bool is_opaque = call != nullptr ? call->getBuiltinCallee() == 0 : operand->isGLValue();
  return is_opaque ? sign->getSubExpr() : nullptr;
}

bool is_ordered(clang::OverloadedOperatorKind kind) {
  return llvm::is_contained(
      {clang::OO_LessLess, clang::OO_GreaterGreater, clang::OO_Subscript, clang::OO_AmpAmp,
       clang::OO_PipePipe, clang::OO_Comma, clang::OO_ArrowStar},
      kind);
}

}  // namespace

bool EvaluationOrder::has_effects(const clang::FunctionDecl* function) {
  if (function == nullptr) return true;
  if (function->isNoReturn() || function->hasAttr<clang::ConstAttr>() ||
      function->hasAttr<clang::PureAttr>())
    return false;
  if (!function->hasBody(function)) {
    return function->getOverloadedOperator() == clang::OO_Equal ||
           llvm::any_of(function->parameters(), [](const auto* parameter) {
             return parameter->getType()->isPointerType();
           });
  }
  if (const auto [known, is_new] = function_effects_.try_emplace(function, false); !is_new)
    return known->second;
  bool found = has_effects(function->getBody(), function);
  if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(function)) {
    for (const clang::CXXCtorInitializer* initializer : constructor->inits())
      found = found || has_effects(initializer->getInit(), function);
  }
  return function_effects_[function] = found;
}

/// Whether it may change what another operand reads. In a callee's body, `within` is that callee.
bool EvaluationOrder::has_effects(const clang::Stmt* node, const clang::FunctionDecl* within) {
  if (node == nullptr || isa<clang::UnaryExprOrTypeTraitExpr, clang::RequiresExpr>(node))
    return false;
  if (within == nullptr && operand_effects_.contains(node)) return operand_effects_[node];
  bool found = false;
  if (Expression target = changed_by(node)) {
    found = within == nullptr || !is_own_object(target, within);
  } else if (const auto* call = dyn_cast<clang::CallExpr>(node)) {
    found = has_effects(call->getDirectCallee());
  } else if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(node)) {
    found = has_effects(construction->getConstructor());
  } else if (const auto* inherited = dyn_cast<clang::CXXInheritedCtorInitExpr>(node)) {
    found = has_effects(inherited->getConstructor());
  } else if (const auto* temporary = dyn_cast<clang::CXXBindTemporaryExpr>(node)) {
    const clang::CXXDestructorDecl* destructor = temporary->getTemporary()->getDestructor();
    found = destructor != nullptr && (destructor->isImplicit() || has_effects(destructor));
  } else if (const auto* argument = dyn_cast<clang::CXXDefaultArgExpr>(node)) {
    found = has_effects(argument->getExpr(), within);
  } else if (const auto* member = dyn_cast<clang::CXXDefaultInitExpr>(node)) {
    found = has_effects(member->getExpr(), within);
  } else if (const auto* declarations = dyn_cast<clang::DeclStmt>(node)) {
    found = llvm::any_of(declarations->decls(), [&](const clang::Decl* declared) {
      const auto* variable = dyn_cast<clang::VarDecl>(declared);
      return variable != nullptr &&
             variable->getType().isDestructedType() != clang::QualType::DK_none;
    });
  } else {
    found = isa<clang::CXXNewExpr, clang::GCCAsmStmt>(node);
  }
  found = found || llvm::any_of(node->children(), [&](const clang::Stmt* child) {
            return has_effects(child, within);
          });
  if (within == nullptr) operand_effects_[node] = found;
  return found;
}

/// Operands whose order makes no difference keep that of the source, which reads best.
bool EvaluationOrder::matters(Expression whole, Operands operands) {
  const auto varies = [&](Expression operand) {
    if (const auto* made =
            dyn_cast<clang::MaterializeTemporaryExpr>(operand->IgnoreParenBaseCasts()))
      operand = made->getSubExpr();
    return has_effects(operand) ||
           (operand->isGLValue() ? !isa<clang::DeclRefExpr>(operand->IgnoreParenImpCasts())
                                 : !operand->isEvaluatable(context_.ast));
  };
  if (operands.size() < 2 ||
      llvm::none_of(operands, [&](Expression operand) { return has_effects(operand); }) ||
      llvm::count_if(operands, varies) < 2) {
    return false;
  }
  has_mattered_ |= !context_.locate(whole->getExprLoc()).in_library;
  return true;
}

/// Libraries are written for any order.
void EvaluationOrder::refuse(Expression where) const {
  if (context_.locate(where->getExprLoc()).in_library) return;
  context_.refuse(where->getExprLoc(), "evaluation-order",
                  "the result depends on an order of evaluation that C++ leaves open, and that "
                  "cannot be foreseen for g++",
                  "compute the operands in statements of their own");
}

/// A call keeps its turn anyway. A call around a `_Float16` would round it too early.
void EvaluationOrder::pin(Expression operand) {
  Expression written = operand->IgnoreUnlessSpelledInSource()->IgnoreParens();
  const auto* call = dyn_cast<clang::CallExpr>(written);
  if ((call == nullptr || call->getBuiltinCallee() != 0) && !written->getType()->isFloat16Type())
    pinned_.insert(operand);
}

/// g++ reads a variable that lives in a register only when it makes the call. The operands are in
/// the order of their evaluation.
void EvaluationOrder::check_variables(Operands operands) {
  for (const auto& [i, operand] : llvm::enumerate(operands)) {
    if (operand->isGLValue()) continue;
    Expression read = operand->IgnoreParenImpCasts();
    if (read->isGLValue() && changed_by(read) != nullptr) read = changed_by(read);
    const clang::VarDecl* variable = plain_variable(read);
    const auto changes_it = [&](const clang::Stmt* part) {
      return changed_by(part) != nullptr && plain_variable(changed_by(part)) == variable;
    };
    const auto changes_any = [](const clang::Stmt* part) { return changed_by(part) != nullptr; };
    for (Expression later : operands.drop_front(i + 1)) {
      if (variable != nullptr && any_part(later, changes_it)) refuse(operand);
      // A formula such as `+i` may be folded to its variable.
      if (read->isPRValue() && read->getType()->isScalarType() && !isa<clang::CXXThisExpr>(read) &&
          !read->isEvaluatable(context_.ast) && any_part(later, changes_any))
        pin(operand);
    }
  }
}

std::vector<std::size_t> EvaluationOrder::of_arguments(Expression call, Operands operands,
                                                       bool has_object) {
  std::vector<std::size_t> order(operands.size());
  std::iota(order.begin(), order.end(), 0);
  const auto* operation = dyn_cast<clang::CXXOperatorCallExpr>(call);
  const auto* construction = dyn_cast<clang::CXXConstructExpr>(call);
  if (operation != nullptr && operation->isAssignmentOp()) return {1, 0};
  if ((operation != nullptr && is_ordered(operation->getOperator()) && operands.size() <= 2) ||
      (construction != nullptr && construction->isListInitialization())) {
    return order;
  }
  if (!matters(call, operands) || !context_.options.host_is_gcc) return order;

  const auto* member_call = dyn_cast<clang::CXXMemberCallExpr>(call);
  const clang::CXXMethodDecl* method =
      member_call != nullptr ? member_call->getMethodDecl() : nullptr;
  if (method != nullptr && method->isTrivial()) return {1, 0};  // `a.operator=(b)`, as `a = b`
  const bool object_leads =
      has_object && (operation == nullptr || operation->getOperator() == clang::OO_Call ||
                     operation->getOperator() == clang::OO_Subscript);
  if (context_.options.host_reverses_arguments)
    std::reverse(order.begin() + (object_leads ? 1 : 0), order.end());
  std::vector<Expression> in_order;
  in_order.reserve(order.size());
  for (const std::size_t position : order) in_order.push_back(operands[position]);
  check_variables(in_order);
  return order;
}

bool EvaluationOrder::others_have_effects(Expression argument, Operands all) {
  return llvm::any_of(all,
                      [&](Expression other) { return other != argument && has_effects(other); });
}

Expression EvaluationOrder::copied_late(Expression argument, Operands all) {
  const auto* copy = dyn_cast<clang::CXXConstructExpr>(argument);
  const bool is_late = context_.options.host_is_gcc && copy != nullptr && copy->getNumArgs() == 1 &&
                       copy->getConstructor()->isTrivial() &&
                       argument->getType()->getAsRecordDecl()->canPassInRegisters() &&
                       others_have_effects(argument, all);
  return is_late ? copy->getArg(0) : nullptr;
}

bool EvaluationOrder::takes_right_first(const clang::BinaryOperator* node) {
  Expression left = node->getLHS();
  Expression right = node->getRHS();
  const clang::BinaryOperatorKind kind = node->getOpcode();
  const bool is_integer = node->getType()->isIntegerType();
  if (kind == clang::BO_Sub && is_integer && has_effects(right) &&
      left->isEvaluatable(context_.ast))
    check_negation(right);
  for (const auto& [factor, other] : {std::pair(left, right), std::pair(right, left)}) {
    if (kind == clang::BO_Mul && is_integer && any_term(factor, is_negation)) check_negation(other);
  }
  if (node->isShiftOp() || !matters(node, {left, right}) || !context_.options.host_is_gcc)
    return false;
  if (!node->getType()->isFloat16Type()) with_turns_.insert(node);
  pin(right);
  if (kind == clang::BO_Add && right->getType()->isPointerType()) {
    pin(left);
    return true;
  }

  if (Expression subtracted = subtracted_in(node);
      subtracted != nullptr && !named_.conflict(left, right)) {
    pin(subtracted);
    return true;
  }

  // Where it may swap the operands, it puts a variable second.
  const bool commutes = node->isComparisonOp() || node->isBitwiseOp() || kind == clang::BO_Mul ||
                        (kind == clang::BO_Add && !left->getType()->isPointerType());
  const clang::VarDecl* variable = plain_variable(left->IgnoreParenCasts());
  const bool swaps = variable != nullptr && commutes && kind != clang::BO_Cmp &&
                     is_unconverted(left, context_.ast);
  if (!swaps) pin(left);
  if (!named_.conflict(left, right)) return swaps;
  // g++ moves the left side of a comma, or of a shift whose count has effects, ahead of all else.
  const auto is_hoisted = [&](const clang::BinaryOperator* part) {
    return part->isCommaOp() || (part->isShiftOp() && has_effects(part->getRHS()));
  };
  if (any_operation(right, is_hoisted)) refuse(node);
  if (variable != nullptr && (swaps != commutes || has_movable_sign(right, false))) refuse(node);
  if (!swaps) check_regrouping(node);
  return swaps;
}

/// For operands that are seen to conflict, and are taken left to right.
void EvaluationOrder::check_regrouping(const clang::BinaryOperator* node) {
  Expression left = node->getLHS();
  Expression right = node->getRHS();
  const bool is_integer = node->getType()->isIntegerType();
  check_variables({left, right});
  const auto is_changed_variable = [&](Expression term) {
    return plain_variable(term) != nullptr && named_.conflict(term, right);
  };
  const auto is_common_factor = [&](Expression term) {
    return is_changed_variable(term) && any_term(right, [&](Expression other) {
             return plain_variable(other) == plain_variable(term);
           });
  };
  Expression core = without_identities(left, context_.ast);
  if ((core != left->IgnoreParenCasts() &&
       (is_changed_variable(core) || (is_integer && node->isAdditiveOp()))) ||
      (node->isRelationalOp() && left->getType()->isSignedIntegerType() &&
       as_arithmetic(right) != nullptr) ||
      (node->getOpcode() == clang::BO_Mul && is_integer && is_scaled(right, context_.ast)) ||
      (is_integer && (any_term(left, is_negation) || any_term(right, is_negation))) ||
      any_term(left, is_common_factor) || has_absorbed_part(left, context_.ast) ||
      has_absorbed_part(right, context_.ast)) {
    refuse(node);
  }
  if (!node->isAdditiveOp()) return;
  const bool regroups =
      node->getType()->isUnsignedIntegerType() || (is_integer && context_.options.wraps);
  if (has_movable_sign(left, regroups) || (regroups && has_movable_sign(right, true))) refuse(node);
}

void EvaluationOrder::check_negation(Expression negated) {
  const auto* plus = dyn_cast<clang::UnaryOperator>(negated->IgnoreParenCasts());
  if (plus != nullptr && plus->getOpcode() == clang::UO_Plus)
    return check_negation(plus->getSubExpr());
  const auto* binary = dyn_cast<clang::BinaryOperator>(negated->IgnoreParenCasts());
  if (binary == nullptr || !context_.options.host_is_gcc || !has_effects(binary)) return;
  if ((binary->isAdditiveOp() || binary->getOpcode() == clang::BO_Xor) &&
      named_.conflict(binary->getLHS(), binary->getRHS()))
    refuse(binary);
  check_negation(binary->getLHS());
  check_negation(binary->getRHS());
}

}  // namespace clkc::frontend
