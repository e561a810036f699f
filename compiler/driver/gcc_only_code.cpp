#include "driver/gcc_only_code.hpp"

#include <clang/AST/DeclFriend.h>

namespace clkc::driver {
namespace {

std::string place_of(const clang::Decl* function) {
  return function->getLocation().printToString(function->getASTContext().getSourceManager());
}

bool has_lambda(const clang::Stmt* node) {
  return node != nullptr &&
         (isa<clang::LambdaExpr>(node) || llvm::any_of(node->children(), has_lambda));
}

const clang::FunctionDecl* function_around(const clang::Decl* node, clang::SourceLocation where) {
  if (const auto* befriended = dyn_cast<clang::FriendDecl>(node))
    node = befriended->getFriendDecl();
  if (const auto* pattern = dyn_cast_or_null<clang::TemplateDecl>(node))
    node = pattern->getTemplatedDecl();
  if (const auto* function = dyn_cast_or_null<clang::FunctionDecl>(node)) {
    if (!function->doesThisDeclarationHaveABody() || function->getBody() == nullptr) return nullptr;
    const clang::SourceManager& sources = function->getASTContext().getSourceManager();
    const clang::CharSourceRange body =
        sources.getExpansionRange(function->getBody()->getSourceRange());
    const bool holds_it = body.isValid() && sources.isWrittenInSameFile(where, body.getBegin()) &&
                          body.getBegin() <= where && where <= body.getEnd();
    return holds_it ? function : nullptr;
  }
  if (const auto* scope = dyn_cast_or_null<clang::DeclContext>(node)) {
    for (const clang::Decl* member : scope->decls()) {
      if (const clang::FunctionDecl* found = function_around(member, where)) return found;
    }
  }
  return nullptr;
}

}  // namespace

bool SkippedFunctions::add_around(const clang::ASTContext& ast,
                                  llvm::ArrayRef<clang::SourceLocation> errors) {
  const std::size_t before = places_.size();
  for (const clang::SourceLocation error : errors) {
    const clang::FunctionDecl* function = function_around(
        ast.getTranslationUnitDecl(), ast.getSourceManager().getExpansionLoc(error));
    if (function != nullptr && !function->isMain() && !has_lambda(function->getBody()))
      places_.insert(place_of(function));
  }
  return places_.size() > before;
}

bool SkippedFunctions::contains(const clang::Decl* function) const {
  return places_.contains(place_of(function));
}

}  // namespace clkc::driver
