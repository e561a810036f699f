#include "frontend/lower/read_only_statics.hpp"

namespace clkc::frontend {
namespace {

/// The mention of the variable that a place is, or is a part of.
const clang::Expr* whole_of(const clang::Expr* place) {
  place = place->IgnoreParens();
  if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(place))
    return whole_of(element->getBase()->IgnoreParenImpCasts());
  const auto* member = dyn_cast<clang::MemberExpr>(place);
  return member != nullptr ? whole_of(member->getBase()) : place;
}

bool only_reads(const clang::Stmt* node, const clang::VarDecl* variable,
                llvm::DenseSet<const clang::Expr*>& reads) {
  if (node == nullptr) return true;
  const auto* load = dyn_cast<clang::ImplicitCastExpr>(node);
  if (load != nullptr && load->getCastKind() == clang::CK_LValueToRValue)
    reads.insert(whole_of(load->getSubExpr()));
  if (const auto* mention = dyn_cast<clang::DeclRefExpr>(node))
    return mention->getDecl() != variable || reads.contains(mention);
  // A local class's functions can reach the variable too.
  const auto* declarations = dyn_cast<clang::DeclStmt>(node);
  if (declarations != nullptr &&
      llvm::any_of(declarations->decls(), llvm::IsaPred<clang::CXXRecordDecl>))
    return false;
  return llvm::all_of(node->children(),
                      [&](const auto* child) { return only_reads(child, variable, reads); });
}

const clang::DeclStmt* find_in_blocks(const clang::Stmt* node, const clang::VarDecl* variable) {
  if (node == nullptr) return nullptr;
  for (const clang::Stmt* child : node->children()) {
    const auto* found = dyn_cast_or_null<clang::DeclStmt>(child);
    if (found == nullptr || !llvm::is_contained(found->decls(), variable)) {
      found = find_in_blocks(child, variable);
    } else if (!isa<clang::CompoundStmt>(node)) {
      return nullptr;
    }
    if (found != nullptr) return found;
  }
  return nullptr;
}

}  // namespace

const clang::DeclStmt* statement_of(const clang::VarDecl* variable) {
  const auto* function = dyn_cast<clang::FunctionDecl>(variable->getDeclContext());
  if (function == nullptr || isa<clang::DecompositionDecl>(variable) ||
      function->getASTContext().getSourceManager().isInSystemHeader(variable->getLocation()))
    return nullptr;
  for (const clang::DeclContext* outer = function; outer != nullptr; outer = outer->getParent()) {
    const auto* around = dyn_cast<clang::FunctionDecl>(outer);
    if (around != nullptr && around->isTemplateInstantiation()) return nullptr;
  }
  return find_in_blocks(function->getBody(), variable);
}

bool is_read_only_static(const clang::VarDecl* variable) {
  const auto* function = dyn_cast<clang::FunctionDecl>(variable->getDeclContext());
  llvm::DenseSet<const clang::Expr*> reads;
  return variable->isStaticLocal() && variable->hasInit() && function != nullptr &&
         only_reads(function->getBody(), variable, reads);
}

}  // namespace clkc::frontend
