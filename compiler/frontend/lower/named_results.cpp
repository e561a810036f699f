#include "frontend/lower/named_results.hpp"

namespace clkc::frontend {
namespace {

/// From this release on, g++ also elides a variable of an inner block.
constexpr int first_with_scopes = 14;
/// This one elides nothing in a function that jumps backwards.
constexpr int wary_of_jumps = 13;

/// g++ takes the variable of the first `return`, if no other `return` that could name it gives
/// something else.
class ResultFinder {
 public:
  ResultFinder(const clang::FunctionDecl* function, int release)
      : function_(function), release_(release) {
    visit(function->getBody());
  }

  [[nodiscard]] const clang::VarDecl* elided() const { return is_spoilt_ ? nullptr : chosen_; }
  [[nodiscard]] const std::vector<clang::VarDecl*>& variables() const { return variables_; }

 private:
  [[nodiscard]] bool can_elide(const clang::VarDecl* variable) const {
    const clang::ASTContext& ast = function_->getASTContext();
    const clang::QualType result = function_->getReturnType();
    return variable != nullptr && llvm::is_contained(in_scope_, variable) &&
           ast.hasSameUnqualifiedType(variable->getType(), result) &&
           !variable->getType().isVolatileQualified() &&
           ast.getDeclAlign(variable) <= ast.getTypeAlignInChars(result) &&
           (release_ >= first_with_scopes || llvm::is_contained(outermost_, variable));
  }

  void note(const clang::ReturnStmt* exit) {
    const clang::VarDecl* variable = returned_variable(exit);
    if (chosen_ == nullptr && can_elide(variable)) {
      chosen_ = variable;
    } else if (chosen_ == nullptr || variable != chosen_) {
      is_spoilt_ |= chosen_ == nullptr || llvm::is_contained(in_scope_, chosen_);
    }
  }

  void note(const clang::DeclStmt* declarations) {
    for (clang::Decl* each : declarations->decls()) {
      auto* variable = dyn_cast<clang::VarDecl>(each);
      if (variable == nullptr || !variable->hasLocalStorage()) continue;
      variables_.push_back(variable);
      in_scope_.push_back(variable);
      if (depth_ == 1) outermost_.push_back(variable);
    }
  }

  void visit(const clang::Stmt* node) {
    if (node == nullptr || isa<clang::LambdaExpr>(node)) return;
    if (const auto* declarations = dyn_cast<clang::DeclStmt>(node)) note(declarations);
    if (const auto* label = dyn_cast<clang::LabelStmt>(node)) labels_.insert(label->getDecl());
    if (const auto* jump = dyn_cast<clang::GotoStmt>(node))
      is_spoilt_ |= release_ == wary_of_jumps && labels_.contains(jump->getLabel());
    const bool is_scope =
        !isa<clang::DeclStmt, clang::LabelStmt, clang::SwitchCase, clang::AttributedStmt>(node);
    const std::size_t around = in_scope_.size();
    depth_ += is_scope ? 1 : 0;
    for (const clang::Stmt* child : node->children()) visit(child);
    depth_ -= is_scope ? 1 : 0;
    if (is_scope) in_scope_.resize(around);
    if (const auto* exit = dyn_cast<clang::ReturnStmt>(node)) note(exit);
  }

  const clang::FunctionDecl* function_;
  int release_;
  int depth_ = 0;  // of scopes
  std::vector<clang::VarDecl*> variables_;
  std::vector<const clang::VarDecl*> in_scope_;
  std::vector<const clang::VarDecl*> outermost_;
  llvm::DenseSet<const clang::LabelDecl*> labels_;
  const clang::VarDecl* chosen_ = nullptr;
  bool is_spoilt_ = false;
};

}  // namespace

const clang::VarDecl* returned_variable(const clang::ReturnStmt* exit) {
  const clang::Expr* value = exit->getRetValue();
  const auto* copy =
      dyn_cast_or_null<clang::CXXConstructExpr>(value != nullptr ? value->IgnoreImplicit() : value);
  if (copy == nullptr || copy->getNumArgs() == 0 || copy->getParenOrBraceRange().isValid())
    return nullptr;
  const auto* name = dyn_cast<clang::DeclRefExpr>(copy->getArg(0)->IgnoreParenImpCasts());
  return name != nullptr ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
}

bool elide_results_as_gcc(const Context& context, const clang::FunctionDecl* function) {
  const clang::CXXRecordDecl* result = function->getReturnType()->getAsCXXRecordDecl();
  // A library's own classes give the same value either way.
  if (result == nullptr || result->canPassInRegisters() ||
      (context.locate(function->getLocation()).in_library &&
       context.locate(result->getLocation()).in_library))
    return false;
  const auto* release = cast<clang::VarDecl>(context.find("clk::support::gcc_release"));
  const ResultFinder finder(function,
                            static_cast<int>(release->evaluateValue()->getInt().getExtValue()));
  bool differs = false;
  for (clang::VarDecl* variable : finder.variables()) {
    differs |= variable->isNRVOVariable() != (variable == finder.elided());
    variable->setNRVOVariable(variable == finder.elided());
  }
  return differs;
}

}  // namespace clkc::frontend
