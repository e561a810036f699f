#include "frontend/lower/endings.hpp"

#include <clang/Basic/Builtins.h>

namespace clkc::frontend {
namespace {

/// Whether a jump could lead out of the code, or into it.
bool has_jump(const clang::Stmt* node, bool in_loop = false, bool in_switch = false) {
  if (node == nullptr || isa<clang::LambdaExpr>(node)) return false;
  if (isa<clang::ReturnStmt, clang::GotoStmt, clang::IndirectGotoStmt, clang::LabelStmt>(node) ||
      (isa<clang::ContinueStmt>(node) && !in_loop) ||
      (isa<clang::BreakStmt>(node) && !in_loop && !in_switch) ||
      (isa<clang::SwitchCase>(node) && !in_switch)) {
    return true;
  }
  in_loop |= isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::CXXForRangeStmt>(node);
  in_switch |= isa<clang::SwitchStmt>(node);
  return llvm::any_of(node->children(), [&](const clang::Stmt* child) {
    return has_jump(child, in_loop, in_switch);
  });
}

}  // namespace

const clang::Expr* Endings::of(const clang::Stmt* node) {
  if (node == nullptr) return nullptr;
  // A function that calls itself finds the null.
  if (const auto [entry, is_new] = known_.try_emplace(node); !is_new) return entry->second;
  const clang::Expr* ending = find(node);
  return known_[node] = ending;
}

const clang::Expr* Endings::of_callee(const clang::CallExpr* call) {
  const clang::FunctionDecl* callee = call->getDirectCallee();
  if (callee == nullptr || callee->getBuiltinID() == clang::Builtin::BI__builtin_unreachable)
    return nullptr;
  if (callee->isNoReturn()) return call;
  const auto* method = dyn_cast<clang::CXXMethodDecl>(callee);
  const bool may_be_replaced = callee->isWeak() || (method != nullptr && method->isVirtual());
  return may_be_replaced ? nullptr : of(callee->getBody());
}

const clang::Expr* Endings::of_block(const clang::CompoundStmt* block) {
  const clang::Expr* ending = nullptr;
  for (const clang::Stmt* child : llvm::reverse(block->body())) {
    child = child->stripLabelLikeStatements();
    if (const clang::Expr* own = of(child);
        own != nullptr || (ending != nullptr && has_jump(child)))
      ending = own;
    if (ending != nullptr) onwards_[child] = ending;
  }
  return ending;
}

const clang::Expr* Endings::of_choice(const clang::Stmt* test, const clang::Stmt* if_true,
                                      const clang::Stmt* if_false) {
  if (const clang::Expr* ending = of(test)) return ending;
  if (test == nullptr || of(if_true) == nullptr || of(if_false) == nullptr) return nullptr;
  // A bare throw stands for either ending.
  return new (ast_) clang::CXXThrowExpr(nullptr, ast_.VoidTy, test->getBeginLoc(), false);
}

const clang::Expr* Endings::find(const clang::Stmt* node) {
  if (const auto* thrown = dyn_cast<clang::CXXThrowExpr>(node)) return thrown;
  if (const auto* block = dyn_cast<clang::CompoundStmt>(node)) return of_block(block);
  if (const auto* exit = dyn_cast<clang::ReturnStmt>(node)) return of(exit->getRetValue());
  if (const auto* call = dyn_cast<clang::CallExpr>(node)) return of_callee(call);
  if (const auto* store = dyn_cast<clang::BinaryOperator>(node);
      store != nullptr && store->isAssignmentOp())
    return of(store->getRHS());
  if (const auto* choice = dyn_cast<clang::IfStmt>(node))
    return of_choice(choice->getCond(), choice->getThen(), choice->getElse());
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(node))
    return of_choice(choice->getCond(), choice->getTrueExpr(), choice->getFalseExpr());
  if (const auto* once = dyn_cast<clang::DoStmt>(node)) return of(once->getBody());  // of a macro
  if (const auto* marked = dyn_cast<clang::AttributedStmt>(node)) return of(marked->getSubStmt());
  const bool only_wraps = isa<clang::ParenExpr, clang::CastExpr, clang::ExprWithCleanups,
                              clang::CXXBindTemporaryExpr, clang::MaterializeTemporaryExpr>(node);
  return only_wraps ? of(*node->child_begin()) : nullptr;
}

}  // namespace clkc::frontend
