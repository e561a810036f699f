#include "stubs/operand_order.hpp"

#include "frontend/discover/user_functions.hpp"

namespace clkc::stubs {
namespace {

/// Whether g++ may fold the node with the formulas in its operands.
bool is_formula(const clang::Stmt* node) {
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(node))
    return !binary->isAssignmentOp() && !binary->isLogicalOp() && !binary->isCommaOp();
  const auto* unary = dyn_cast<clang::UnaryOperator>(node);
  return unary != nullptr && unary->isArithmeticOp();
}

class OrderPinner {
 public:
  OrderPinner(const frontend::EvaluationOrder& order, Rewriter& rewriter)
      : order_(order), rewriter_(rewriter) {}

  void visit_function(const clang::FunctionDecl* function) {
    is_template_ = function->getTemplateInstantiationPattern() != nullptr;
    if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(function)) {
      for (const clang::CXXCtorInitializer* each : constructor->inits())
        visit(each->getInit(), false);
    }
    visit(function->getBody(), false);
  }

 private:
  void visit(const clang::Stmt* node, bool is_in_formula) {
    if (node == nullptr) return;
    if (const auto* lambda = dyn_cast<clang::LambdaExpr>(node)) {
      for (const clang::Expr* capture : lambda->capture_inits()) visit(capture, false);
      return;  // its body is a function of its own
    }
    if (const auto* member = dyn_cast<clang::CXXDefaultInitExpr>(node))
      return visit(member->getExpr(), false);
    if (const auto* argument = dyn_cast<clang::CXXDefaultArgExpr>(node))
      return visit(argument->getExpr(), false);
    const auto* expression = dyn_cast<clang::Expr>(node);
    if (expression != nullptr &&
        (order_.is_pinned(expression) || (is_in_formula && order_.has_turns(expression))))
      pin(expression);
    is_in_formula = is_formula(node) || (is_in_formula && !isa<clang::CallExpr>(node));
    for (const clang::Stmt* child : node->children()) visit(child, is_in_formula);
  }

  void pin(const clang::Expr* operand) {
    const clang::Expr* written = operand->IgnoreUnlessSpelledInSource()->IgnoreParens();
    const clang::SourceLocation first = written->getBeginLoc();
    const clang::SourceLocation last = written->getEndLoc();
    if (first.isInvalid() || !rewriter_.can_edit(first) || !rewriter_.can_edit(last) ||
        !pinned_.emplace(first, last).second)
      return;
    // A cast keeps away warnings that g++ would spare an operand whose values it can see.
    const clang::QualType type = operand->getType().getCanonicalType().getUnqualifiedType();
    const std::string conversion =
        !is_template_ && type->isBuiltinType() && type->isIntegerType() && !type->isBooleanType()
            ? "static_cast<" + type.getAsString() + ">"
        : written->getSourceBitField() != nullptr && !type->isScopedEnumeralType() ? "+"
                                                                                   : "";
    rewriter_.surround(first, last, "::clk::detail::in_turn(" + conversion + "(", "))");
  }

  const frontend::EvaluationOrder& order_;
  Rewriter& rewriter_;
  std::set<std::pair<clang::SourceLocation, clang::SourceLocation>> pinned_;
  bool is_template_ = false;  // so that an edit stands for other types too
};

}  // namespace

void pin_operand_order(const frontend::Context& context, const frontend::EvaluationOrder& order,
                       Rewriter& rewriter) {
  if (!context.options.host_is_gcc || !order.has_mattered()) return;
  OrderPinner pinner(order, rewriter);
  for (const clang::FunctionDecl* function : frontend::user_functions(context))
    pinner.visit_function(function);
}

}  // namespace clkc::stubs
