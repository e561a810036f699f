#include "frontend/lower/function_names.hpp"

#include <llvm/Support/SaveAndRestore.h>

namespace clkc::frontend {
namespace {

/// What the source calls it, if the two compilers give the node different values; else null.
const char* compilers_own(const clang::Stmt* node) {
  if (const auto* name = dyn_cast<clang::PredefinedExpr>(node)) {
    return name->getIdentKind() == clang::PredefinedIdentKind::PrettyFunction
               ? "__PRETTY_FUNCTION__"
               : nullptr;
  }
  if (const auto* place = dyn_cast<clang::SourceLocExpr>(node)) {
    // g++ adds the template's arguments.
    const auto* function = dyn_cast_or_null<clang::FunctionDecl>(place->getParentContext());
    return place->getIdentKind() == clang::SourceLocIdentKind::Function && function != nullptr &&
                   function->isFunctionTemplateSpecialization()
               ? "__builtin_FUNCTION()"
               : nullptr;
  }
  const auto* member = dyn_cast<clang::MemberExpr>(node);
  const auto* method =
      dyn_cast_or_null<clang::CXXMethodDecl>(member != nullptr ? member->getMemberDecl() : nullptr);
  if (method == nullptr || method->getIdentifier() == nullptr ||
      method->getParent()->getName() != "source_location" ||
      !method->getParent()->isInStdNamespace())
    return nullptr;
  if (method->getName() == "column") return "column()";
  return method->getName() == "function_name" ? "function_name()" : nullptr;
}

class NameFinder {
 public:
  NameFinder(const Context& context, Endings& endings) : context_(context), endings_(endings) {}

  void visit(const clang::Stmt* node) {
    if (node == nullptr || isa<clang::LambdaExpr>(node) || only_fails(node)) return;
    if (const char* name = compilers_own(node)) {
      context_.refuse(
          use_.isValid() ? use_ : node->getBeginLoc(), "unsupported",
          std::string("a kernel cannot depend on '") + name + "', which it would not get from g++",
          "use __func__, or work the value out on the host and capture it");
    }
    if (const auto* name = dyn_cast<clang::DeclRefExpr>(node)) enter(name->getDecl(), node);
    if (const auto* member = dyn_cast<clang::MemberExpr>(node))
      enter(member->getMemberDecl(), node);
    if (const auto* made = dyn_cast<clang::CXXConstructExpr>(node))
      enter(made->getConstructor(), node);
    const bool reports = is_assertion(node);
    for (const clang::Stmt* child : node->children()) {
      if (!reports || !isa<clang::PredefinedExpr>(cast<clang::Expr>(child)->IgnoreParenCasts()))
        visit(child);
    }
  }

 private:
  bool only_fails(const clang::Stmt* node) {
    return endings_.of(node) != nullptr || endings_.from(node) != nullptr;
  }

  bool may_fail(const clang::Stmt* node) {
    return node != nullptr &&
           (only_fails(node) ||
            llvm::any_of(node->children(), [&](const auto* child) { return may_fail(child); }));
  }

  /// As `require(condition, __PRETTY_FUNCTION__)`.
  bool is_assertion(const clang::Stmt* node) {
    const auto* call = dyn_cast<clang::CallExpr>(node);
    return call != nullptr && call->getType()->isVoidType() && call->getDirectCallee() != nullptr &&
           may_fail(call->getDirectCallee()->getBody());
  }

  /// Clang works out constants before any code is lowered.
  void enter(const clang::Decl* named, const clang::Stmt* use) {
    const auto* function = dyn_cast<clang::FunctionDecl>(named);
    const auto* variable = dyn_cast<clang::VarDecl>(named);
    const auto* enumerator = dyn_cast<clang::EnumConstantDecl>(named);
    const clang::Stmt* definition =
        function != nullptr && function->isConstexpr() ? function->getBody()
        : variable != nullptr && !isa<clang::ParmVarDecl>(variable) &&
                variable->getType().isConstQualified() &&
                variable->getAnyInitializer() != nullptr && variable->hasConstantInitialization()
            ? variable->getAnyInitializer()
        : enumerator != nullptr ? enumerator->getInitExpr()
                                : nullptr;
    if (definition == nullptr || !seen_.insert(definition).second) return;
    const llvm::SaveAndRestore outermost(use_, use_.isValid() ? use_ : use->getBeginLoc());
    visit(definition);
  }

  const Context& context_;
  Endings& endings_;
  llvm::DenseSet<const clang::Stmt*> seen_;
  clang::SourceLocation use_;  // of the constant at hand, in the function itself
};

}  // namespace

void refuse_function_names(const Context& context, Endings& endings,
                           const clang::FunctionDecl* function) {
  NameFinder(context, endings).visit(function->getBody());
}

}  // namespace clkc::frontend
