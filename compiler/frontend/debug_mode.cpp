#include "frontend/debug_mode.hpp"

#include <clang/AST/DeclFriend.h>

#include "frontend/context.hpp"

namespace clkc::frontend {
namespace {

bool is_debug_check(const clang::Stmt* node) {
  const auto* branch = dyn_cast<clang::IfStmt>(node);
  const auto* action = branch != nullptr ? dyn_cast<clang::Expr>(branch->getThen()) : nullptr;
  const auto* call =
      action != nullptr ? dyn_cast<clang::CXXMemberCallExpr>(action->IgnoreImplicit()) : nullptr;
  return call != nullptr && call->getMethodDecl() != nullptr &&
         plain_name(call->getMethodDecl()) == "__gnu_debug::_Error_formatter::_M_error";
}

bool keeps_iterator_list(const clang::Stmt* node) {
  if (const auto* call = dyn_cast<clang::CXXMemberCallExpr>(node)) {
    const std::string name =
        call->getMethodDecl() != nullptr ? plain_name(call->getMethodDecl()) : "";
    return name.starts_with("__gnu_debug::_Safe_iterator_base::_M_attach") ||
           name.starts_with("__gnu_debug::_Safe_iterator_base::_M_detach");
  }
  const auto* declarations = dyn_cast<clang::DeclStmt>(node);
  const auto* variable =
      declarations != nullptr ? dyn_cast<clang::VarDecl>(*declarations->decl_begin()) : nullptr;
  const clang::CXXRecordDecl* record =
      variable != nullptr ? variable->getType()->getAsCXXRecordDecl() : nullptr;
  return record != nullptr && plain_name(record) == "__gnu_cxx::__scoped_lock";
}

void strip_statements(clang::ASTContext& ast, clang::Stmt* node, bool is_debug_class) {
  for (clang::Stmt*& child : node->children()) {
    if (child == nullptr) continue;
    if (is_debug_check(child) ||
        (is_debug_class && !isa<clang::Expr>(node) && keeps_iterator_list(child))) {
      child = new (ast) clang::NullStmt(child->getBeginLoc());
    } else if (is_debug_class || !isa<clang::Expr>(child)) {  // it may lock inside a lambda
      strip_statements(ast, child, is_debug_class);
    }
  }
}

void strip_declaration(clang::Decl* declaration, llvm::DenseSet<const clang::Decl*>& seen) {
  if (declaration == nullptr || !seen.insert(declaration).second) return;
  if (auto* functions = dyn_cast<clang::FunctionTemplateDecl>(declaration)) {
    for (auto* instance : functions->specializations()) strip_declaration(instance, seen);
  } else if (auto* classes = dyn_cast<clang::ClassTemplateDecl>(declaration)) {
    for (auto* instance : classes->specializations()) strip_declaration(instance, seen);
  } else if (auto* befriended = dyn_cast<clang::FriendDecl>(declaration)) {
    strip_declaration(befriended->getFriendDecl(), seen);
  } else if (auto* function = dyn_cast<clang::FunctionDecl>(declaration)) {
    if (function->getBody() != nullptr && !function->isTemplated()) {
      strip_statements(function->getASTContext(), function->getBody(),
                       plain_name(function).starts_with("__gnu_debug::"));
    }
  } else if (auto* scope = dyn_cast<clang::DeclContext>(declaration)) {
    for (clang::Decl* member : scope->decls()) strip_declaration(member, seen);
  }
}

}  // namespace

void strip_debug_mode(clang::ASTContext& ast) {
  llvm::DenseSet<const clang::Decl*> seen;
  strip_declaration(ast.getTranslationUnitDecl(), seen);
}

}  // namespace clkc::frontend
