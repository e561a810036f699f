// Finds code that can only end in a throw, or in a call that never returns. All that a device needs
// of such code is that it fails the work-item.
#pragma once

#include "frontend/clang.hpp"

namespace clkc::frontend {

class Endings {
 public:
  explicit Endings(const clang::ASTContext& ast) : ast_(ast) {}

  /// The throw, or the call of a `[[noreturn]]` function, that the code cannot get past; or null.
  const clang::Expr* of(const clang::Stmt* node);
  const clang::Expr* of_callee(const clang::CallExpr* call);

  /// The same for a statement and those after it in its block, once `of` has seen the block.
  [[nodiscard]] const clang::Expr* from(const clang::Stmt* node) const {
    return onwards_.lookup(node);
  }

 private:
  const clang::Expr* find(const clang::Stmt* node);
  const clang::Expr* of_block(const clang::CompoundStmt* block);
  const clang::Expr* of_choice(const clang::Stmt* test, const clang::Stmt* if_true,
                               const clang::Stmt* if_false);

  const clang::ASTContext& ast_;
  llvm::DenseMap<const clang::Stmt*, const clang::Expr*> known_;
  llvm::DenseMap<const clang::Stmt*, const clang::Expr*> onwards_;
};

}  // namespace clkc::frontend
