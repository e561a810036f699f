#include "frontend/discover/user_functions.hpp"

#include <clang/AST/DeclFriend.h>
#include <llvm/ADT/SetVector.h>

namespace clkc::frontend {
namespace {

void collect(const Context& context, const clang::Decl* declaration,
             llvm::SetVector<const clang::Decl*>& seen) {
  const bool is_library = !isa<clang::TranslationUnitDecl>(declaration) &&
                          context.locate(declaration->getLocation()).in_library;
  if (is_library || !seen.insert(declaration)) return;
  if (const auto* functions = dyn_cast<clang::FunctionTemplateDecl>(declaration)) {
    for (const auto* instance : functions->specializations()) collect(context, instance, seen);
  } else if (const auto* classes = dyn_cast<clang::ClassTemplateDecl>(declaration)) {
    for (const auto* instance : classes->specializations()) collect(context, instance, seen);
  } else if (const auto* befriended = dyn_cast<clang::FriendDecl>(declaration)) {
    if (befriended->getFriendDecl() != nullptr) collect(context, befriended->getFriendDecl(), seen);
  } else if (const auto* scope = dyn_cast<clang::DeclContext>(declaration)) {
    for (const clang::Decl* member : scope->decls()) collect(context, member, seen);
  }
}

void find_calls(const clang::Stmt* node, std::vector<const clang::CallExpr*>& found) {
  if (node == nullptr || isa<clang::LambdaExpr>(node)) return;
  for (const clang::Stmt* child : node->children()) find_calls(child, found);
  if (const auto* call = dyn_cast<clang::CallExpr>(node)) found.push_back(call);
}

}  // namespace

std::vector<const clang::FunctionDecl*> user_functions(const Context& context) {
  llvm::SetVector<const clang::Decl*> declarations;
  collect(context, context.ast.getTranslationUnitDecl(), declarations);
  std::vector<const clang::FunctionDecl*> functions;
  for (const clang::Decl* declaration : declarations) {
    const auto* function = dyn_cast<clang::FunctionDecl>(declaration);
    if (function != nullptr && function->doesThisDeclarationHaveABody() && !function->isTemplated())
      functions.push_back(function);
  }
  return functions;
}

std::vector<const clang::CallExpr*> calls_in(const clang::Stmt* code) {
  std::vector<const clang::CallExpr*> calls;
  find_calls(code, calls);
  return calls;
}

}  // namespace clkc::frontend
