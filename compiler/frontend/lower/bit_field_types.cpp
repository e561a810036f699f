#include "frontend/lower/bit_field_types.hpp"

namespace clkc::frontend {
namespace {

using clang::Expr;
using clang::QualType;

Expr* before_conversion(Expr* operand) {
  auto* conversion = dyn_cast<clang::ImplicitCastExpr>(operand);
  return conversion != nullptr && conversion->getCastKind() == clang::CK_IntegralCast
             ? before_conversion(conversion->getSubExpr())
             : operand;
}

QualType own_type(Expr* operand) {
  return before_conversion(operand)->getType().getCanonicalType().getUnqualifiedType();
}

/// Whether another type for that argument could pick another overload or instance.
bool chooses_by_type(const clang::FunctionDecl* callee, unsigned position) {
  const auto differs = [&](const clang::NamedDecl* candidate) {
    const clang::FunctionDecl* other = candidate->getUnderlyingDecl()->getAsFunction();
    if (other == nullptr || position >= other->getNumParams()) return false;
    const QualType type = other->getParamDecl(position)->getType().getNonReferenceType();
    return type->isDependentType() ||
           (type->isIntegerType() &&
            !callee->getASTContext().hasSameUnqualifiedType(
                type, callee->getParamDecl(position)->getType().getNonReferenceType()));
  };
  if (position >= callee->getNumParams()) return false;
  return callee->getPrimaryTemplate() != nullptr ||
         llvm::any_of(callee->getDeclContext()->getRedeclContext()->lookup(callee->getDeclName()),
                      differs);
}

class BitFieldTyper {
 public:
  BitFieldTyper(const Context& context, const clang::FunctionDecl* function)
      : context_(context), ast_(context.ast), function_(function) {}

  bool run() {
    if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(function_)) {
      for (const clang::CXXCtorInitializer* each : constructor->inits())
        visit_initializer(each->getInit());
    }
    visit(function_->getBody());
    return has_changed_;
  }

 private:
  [[noreturn]] void refuse(const Expr* where) const {
    context_.refuse(where->getExprLoc(), "bit-field",
                    "g++ and Clang give this formula over a bit-field different types",
                    "cast the bit-field to the type that you mean");
  }

  Expr* converted(Expr* operand, QualType type) {
    if (ast_.hasSameUnqualifiedType(operand->getType(), type)) return operand;
    has_changed_ = true;
    return clang::ImplicitCastExpr::Create(ast_, type, clang::CK_IntegralCast, operand, nullptr,
                                           clang::VK_PRValue, {});
  }

  [[nodiscard]] QualType promoted(QualType type) const {
    if (const auto* names = dyn_cast_or_null<clang::EnumDecl>(type->getAsTagDecl()))
      return names->getPromotionType();
    return ast_.isPromotableIntegerType(type) ? ast_.getPromotedIntegerType(type) : type;
  }

  [[nodiscard]] QualType promoted(Expr* operand) const {
    Expr* field = before_conversion(operand)->IgnoreParens();
    if (auto* pair = dyn_cast<clang::BinaryOperator>(field); pair != nullptr && pair->isCommaOp())
      return promoted(pair->getRHS());
    if (auto* step = dyn_cast<clang::UnaryOperator>(field); step != nullptr && step->isPostfix())
      field = step->getSubExpr();
    const QualType narrowed = ast_.isPromotableBitField(field);
    return narrowed.isNull() ? promoted(own_type(operand)) : narrowed;
  }

  [[nodiscard]] QualType common(QualType a, QualType b) const {
    if (ast_.getTypeSize(a) != ast_.getTypeSize(b))
      return ast_.getTypeSize(a) > ast_.getTypeSize(b) ? a : b;
    const QualType higher = ast_.getIntegerTypeOrder(a, b) >= 0 ? a : b;
    return higher->isSignedIntegerType() && a->isSignedIntegerType() != b->isSignedIntegerType()
               ? ast_.getCorrespondingUnsignedType(higher)
               : higher;
  }

  void set_type(Expr* node, QualType type) {
    if (ast_.hasSameUnqualifiedType(node->getType(), type)) return;
    node->setType(type);
    retyped_.insert(node);
  }

  /// Converts the arms, which are the last two children.
  void set_type_of_choice(clang::AbstractConditionalOperator* node, QualType type) {
    for (clang::Stmt*& arm :
         llvm::drop_begin(node->children(), llvm::range_size(node->children()) - 2))
      arm = converted(before_conversion(cast<Expr>(arm)), type);
    set_type(node, type);
  }

  void retype(clang::AbstractConditionalOperator* node) {
    const auto* shortened = dyn_cast<clang::BinaryConditionalOperator>(node);
    const QualType first =
        own_type(shortened != nullptr ? shortened->getCommon() : node->getTrueExpr());
    const QualType second = own_type(node->getFalseExpr());
    if (node->isPRValue() && first->isIntegerType() && second->isIntegerType())
      set_type_of_choice(node, first == second ? first : common(promoted(first), promoted(second)));
  }

  void retype(clang::BinaryOperator* node) {
    if (node->isCommaOp()) return set_type(node, node->getRHS()->getType());
    if (node->isLogicalOp() || node->getOpcode() == clang::BO_Assign ||
        !node->getLHS()->getType()->isIntegerType() || !node->getRHS()->getType()->isIntegerType())
      return;
    const bool shifts = node->isShiftOp() || node->isShiftAssignOp();
    const QualType left = promoted(node->getLHS());
    const QualType type = shifts ? left : common(left, promoted(node->getRHS()));
    if (!shifts) node->setRHS(converted(before_conversion(node->getRHS()), type));
    if (auto* update = dyn_cast<clang::CompoundAssignOperator>(node)) {
      update->setComputationLHSType(type);
      return update->setComputationResultType(type);
    }
    node->setLHS(converted(before_conversion(node->getLHS()), type));
    if (!node->isComparisonOp()) set_type(node, type);
  }

  void retype(clang::Stmt* node) {
    if (auto* choice = dyn_cast<clang::AbstractConditionalOperator>(node)) return retype(choice);
    if (auto* binary = dyn_cast<clang::BinaryOperator>(node)) return retype(binary);
    if (auto* brackets = dyn_cast<clang::ParenExpr>(node))
      return set_type(brackets, brackets->getSubExpr()->getType());
    auto* unary = dyn_cast<clang::UnaryOperator>(node);
    if (unary == nullptr || !unary->isArithmeticOp() || unary->getOpcode() == clang::UO_LNot ||
        !unary->getType()->isIntegerType())
      return;
    // g++ negates or complements a field that is too wide to promote in just its own bits.
    const Expr* operand = unary->getSubExpr()->IgnoreParens();
    while (isa<clang::UnaryOperator>(operand) &&
           cast<clang::UnaryOperator>(operand)->getOpcode() == clang::UO_Plus)
      operand = cast<clang::UnaryOperator>(operand)->getSubExpr()->IgnoreParens();
    if (const clang::FieldDecl* field = operand->getSourceBitField();
        field != nullptr && unary->getOpcode() != clang::UO_Plus &&
        operand->getType()->isUnsignedIntegerType() &&
        ast_.getTypeSize(operand->getType()) > ast_.getTypeSize(ast_.IntTy) &&
        field->getBitWidth()->EvaluateKnownConstInt(ast_) < ast_.getTypeSize(operand->getType()))
      refuse(unary);
    set_type(unary, promoted(unary->getSubExpr()));
    unary->setSubExpr(converted(before_conversion(unary->getSubExpr()), unary->getType()));
  }

  /// Whether the node works as well with an operand of another type.
  static bool takes_any_integer(const clang::Stmt* node) {
    if (const auto* conversion = dyn_cast<clang::CastExpr>(node))
      return conversion->getCastKind() != clang::CK_NoOp;
    const auto* binary = dyn_cast<clang::BinaryOperator>(node);
    return isa<clang::ParenExpr, clang::UnaryExprOrTypeTraitExpr, clang::ArraySubscriptExpr>(
               node) ||
           (binary != nullptr && (binary->isCommaOp() || binary->getType()->isPointerType()));
  }

  void check_deduction(const Expr* value) const {
    if (value != nullptr && retyped_.contains(value->IgnoreImplicit())) refuse(value);
  }

  void check_arguments(const clang::FunctionDecl* callee, llvm::ArrayRef<const Expr*> all) const {
    // A container takes any integer as an index.
    if (callee == nullptr || callee->getOverloadedOperator() == clang::OO_Subscript) return;
    for (const auto& [i, argument] : llvm::enumerate(all.take_back(callee->getNumParams()))) {
      if (!callee->isVariadic() && chooses_by_type(callee, i)) check_deduction(argument);
    }
  }

  void check_deductions(const clang::Stmt* node) const {
    if (const auto* call = dyn_cast<clang::CallExpr>(node)) {
      check_arguments(call->getDirectCallee(), {call->getArgs(), call->getNumArgs()});
    } else if (const auto* made = dyn_cast<clang::CXXConstructExpr>(node)) {
      check_arguments(made->getConstructor(), {made->getArgs(), made->getNumArgs()});
    } else if (const auto* shortened = dyn_cast<clang::BinaryConditionalOperator>(node)) {
      check_deduction(shortened->getCommon());
    } else if (const auto* lambda = dyn_cast<clang::LambdaExpr>(node)) {
      for (const Expr* capture : lambda->capture_inits()) check_deduction(capture);
    } else if (const auto* result = dyn_cast<clang::ReturnStmt>(node)) {
      if (function_->getDeclaredReturnType()->getContainedDeducedType() != nullptr)
        check_deduction(result->getRetValue());
    } else if (const auto* declarations = dyn_cast<clang::DeclStmt>(node)) {
      for (const clang::Decl* each : declarations->decls()) {
        const auto* variable = dyn_cast<clang::VarDecl>(each);
        if (variable == nullptr || variable->getType()->getContainedDeducedType() == nullptr)
          continue;
        check_deduction(variable->getInit());
        if (const auto* list = dyn_cast_or_null<clang::InitListExpr>(variable->getInit()))
          llvm::for_each(list->inits(), [&](const Expr* part) { check_deduction(part); });
      }
    }
  }

  /// An initialiser has no parent to take a conversion, so it must keep its type.
  void visit_initializer(Expr* value) {
    const QualType wanted = value->getType();
    visit(value);
    if (!retyped_.contains(value)) return;
    auto* choice = dyn_cast<clang::AbstractConditionalOperator>(value);
    if (choice == nullptr) refuse(value);
    set_type_of_choice(choice, wanted);
  }

  /// Gives whether a bit-field takes part.
  bool visit(clang::Stmt* node) {
    if (node == nullptr) return false;
    if (auto* member = dyn_cast<clang::CXXDefaultInitExpr>(node))
      visit_initializer(member->getExpr());
    const auto* expression = dyn_cast<Expr>(node);
    const auto* lambda = dyn_cast<clang::LambdaExpr>(node);
    bool has_field = expression != nullptr && expression->refersToBitField();
    for (clang::Stmt*& child : node->children()) {
      if (lambda != nullptr && child == lambda->getBody()) continue;  // a function of its own
      auto* operand = dyn_cast_or_null<Expr>(child);
      const QualType before = operand != nullptr ? operand->getType() : QualType();
      has_field |= visit(child);
      if (retyped_.contains(operand) && !takes_any_integer(node))
        child = converted(operand, before);
    }
    if (has_field) retype(node);
    if (!retyped_.empty()) check_deductions(node);
    return has_field;
  }

  const Context& context_;
  const clang::ASTContext& ast_;
  const clang::FunctionDecl* function_;
  llvm::DenseSet<const Expr*> retyped_;
  bool has_changed_ = false;
};

}  // namespace

bool retype_bit_fields_as_gcc(const Context& context, const clang::FunctionDecl* function) {
  return BitFieldTyper(context, function).run();
}

}  // namespace clkc::frontend
