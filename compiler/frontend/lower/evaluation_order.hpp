// The order in which the host compiler evaluates operands, where C++ leaves it open.
//
// Clang goes left to right. g++ takes a call's arguments right to left on x86-64, and rewrites some
// arithmetic before it evaluates it. What cannot be predicted of that is refused, if the operands
// are seen to share something that one of them changes. They may also share it unseen, so the host
// source is held to the order that was chosen: see stubs/operand_order.hpp.
#pragma once

#include <vector>

#include "frontend/context.hpp"
#include "frontend/lower/named_effects.hpp"

namespace clkc::frontend {

class EvaluationOrder {
 public:
  using Operands = llvm::ArrayRef<const clang::Expr*>;

  explicit EvaluationOrder(const Context& context) : context_(context) {}

  /// Positions in `operands`, first to last. `call` is a call or a construction. If it
  /// `has_object`, that is the first operand.
  std::vector<std::size_t> of_arguments(const clang::Expr* call, Operands operands,
                                        bool has_object = false);

  bool takes_right_first(const clang::BinaryOperator* node);

  /// Refuses a negation that g++ may fold into its operand by swapping two others.
  void check_negation(const clang::Expr* negated);

  bool others_have_effects(const clang::Expr* argument, Operands all);

  /// g++ copies a plain struct that is passed by value only when it makes the call. Gives that
  /// struct, or null.
  const clang::Expr* copied_late(const clang::Expr* argument, Operands all);

  /// Whether the user's code has operands that another compiler might order to another effect.
  [[nodiscard]] bool has_mattered() const { return has_mattered_; }

  /// Whether it is an operator whose operands take turns in an order that matters.
  [[nodiscard]] bool has_turns(const clang::Expr* node) const { return with_turns_.contains(node); }

  /// Whether it is an operand that g++ might evaluate out of its turn.
  [[nodiscard]] bool is_pinned(const clang::Expr* node) const { return pinned_.contains(node); }

  /// For other results that depend on the compiler.
  void note_dependence() { has_mattered_ = true; }

 private:
  bool has_effects(const clang::Stmt* node, const clang::FunctionDecl* within = nullptr);
  bool has_effects(const clang::FunctionDecl* function);
  bool matters(const clang::Expr* whole, Operands operands);
  void check_variables(Operands operands);
  void check_regrouping(const clang::BinaryOperator* node);
  void pin(const clang::Expr* operand);
  void refuse(const clang::Expr* where) const;

  const Context& context_;
  llvm::DenseMap<const clang::FunctionDecl*, bool> function_effects_;
  llvm::DenseMap<const clang::Stmt*, bool> operand_effects_;
  llvm::DenseSet<const clang::Expr*> with_turns_;
  llvm::DenseSet<const clang::Expr*> pinned_;
  NamedEffects named_;
  bool has_mattered_ = false;
};

}  // namespace clkc::frontend
