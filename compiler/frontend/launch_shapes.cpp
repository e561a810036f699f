#include "frontend/launch_shapes.hpp"

namespace clkc::frontend {
namespace {

/// Through conversions, and through a `const` variable to its initialiser.
const clang::Expr* plain(const clang::Expr* node) {
  while (true) {
    node = node->IgnoreImplicit()->IgnoreParenImpCasts();
    const auto* construction = dyn_cast<clang::CXXConstructExpr>(node);
    const auto* reference = dyn_cast<clang::DeclRefExpr>(node);
    const auto* variable =
        reference != nullptr ? dyn_cast<clang::VarDecl>(reference->getDecl()) : nullptr;
    if (construction != nullptr && construction->getNumArgs() == 1) {
      node = construction->getArg(0);
    } else if (const auto* written = dyn_cast<clang::CXXFunctionalCastExpr>(node);
               written != nullptr && node->getType()->isRecordType()) {
      node = written->getSubExpr();
    } else if (variable != nullptr && variable->getType().isConstQualified() &&
               variable->hasInit() && !isa<clang::ParmVarDecl>(variable) &&
               variable->getInit()->IgnoreParenImpCasts() != node) {
      node = variable->getInit();
    } else {
      return node;
    }
  }
}

bool rounds_up(const clang::Stmt* node) {
  const auto* call = dyn_cast_or_null<clang::CallExpr>(node);
  const auto* operation = dyn_cast_or_null<clang::BinaryOperator>(node);
  return (call != nullptr && call->getDirectCallee() != nullptr &&
          plain_name(call->getDirectCallee()) == "clk::round_up") ||
         (operation != nullptr && operation->getOpcode() == clang::BO_Mul &&
          llvm::any_of(operation->children(), [](const auto* side) {
            const auto* quotient = dyn_cast<clang::BinaryOperator>(plain(cast<clang::Expr>(side)));
            return quotient != nullptr && quotient->getOpcode() == clang::BO_Div &&
                   isa<clang::BinaryOperator>(plain(quotient->getLHS()));
          }));
}

/// Gives how many sizes there are.
int read_sizes(const clang::ASTContext& ast, const clang::Expr* node, ir::LaunchShape::Sizes& sizes,
               bool& is_rounded_up) {
  std::vector<const clang::Expr*> parts = {node};
  if (const auto* list = dyn_cast<clang::InitListExpr>(plain(node)))
    parts.assign(list->inits().begin(), list->inits().end());
  for (std::size_t d = 0; d < parts.size() && d < sizes.size(); ++d) {
    const clang::Expr* size = plain(parts[d]);
    clang::Expr::EvalResult result;
    if (size->getType()->isIntegerType() && size->EvaluateAsInt(result, ast))
      sizes[d] = result.Val.getInt().getLimitedValue();
    is_rounded_up |= !sizes[d] && rounds_up(size);
  }
  return static_cast<int>(parts.size());
}

ir::LaunchShape shape_of(const clang::ASTContext& ast, const clang::Expr* node) {
  ir::LaunchShape shape;
  std::vector<const clang::Expr*> arguments;
  const clang::CXXRecordDecl* type = plain(node)->getType()->getAsCXXRecordDecl();
  if (const auto* call = dyn_cast<clang::CallExpr>(plain(node))) {
    const bool makes_groups =
        call->getDirectCallee() != nullptr && plain_name(call->getDirectCallee()) == "clk::groups";
    if (makes_groups) arguments.assign(call->arg_begin(), call->arg_end());
  } else if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(plain(node))) {
    arguments.assign(construction->arg_begin(), construction->arg_end());
  }
  if (arguments.size() == 2) read_sizes(ast, arguments[1], shape.group_size, shape.is_rounded_up);
  if (arguments.size() == 2 || type == nullptr) {
    shape.rank =
        read_sizes(ast, type != nullptr ? arguments[0] : node, shape.extent, shape.is_rounded_up);
  }
  return shape;
}

void collect(const clang::ASTContext& ast, const clang::Stmt* node, LaunchShapes& shapes) {
  if (node == nullptr || isa<clang::LambdaExpr>(node)) return;
  for (const clang::Stmt* child : node->children()) collect(ast, child, shapes);
  const auto* call = dyn_cast<clang::CallExpr>(node);
  const clang::FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  if (callee == nullptr || callee->getIdentifier() == nullptr ||
      callee->getTemplateSpecializationArgs() == nullptr || call->getNumArgs() == 0)
    return;
  const clang::TemplateArgument& first = callee->getTemplateSpecializationArgs()->get(0);
  const clang::Decl* kernel = nullptr;
  if (callee->getName() == "launch" && first.getKind() == clang::TemplateArgument::Declaration)
    kernel = first.getAsDecl();
  if (callee->getName() == "parallel_for" && call->getNumArgs() > 1)
    kernel = call->getArg(1)->getType()->getAsCXXRecordDecl();
  if (kernel == nullptr || !plain_name(callee).starts_with("clk::")) return;
  std::vector<ir::LaunchShape>& known = shapes[kernel->getCanonicalDecl()];
  const ir::LaunchShape shape = shape_of(ast, call->getArg(0));
  if (!llvm::is_contained(known, shape)) known.push_back(shape);
}

}  // namespace

LaunchShapes find_launch_shapes(const Context& context,
                                const std::vector<const clang::FunctionDecl*>& functions) {
  LaunchShapes shapes;
  for (const clang::FunctionDecl* function : functions)
    collect(context.ast, function->getBody(), shapes);
  return shapes;
}

}  // namespace clkc::frontend
