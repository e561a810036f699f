// Lowers functions on demand, starting from kernels, so that only what they reach must be legal.
#pragma once

#include <map>
#include <set>

#include "frontend/context.hpp"
#include "frontend/lower/constants.hpp"
#include "frontend/lower/endings.hpp"
#include "frontend/lower/evaluation_order.hpp"
#include "frontend/lower/hierarchy.hpp"
#include "frontend/lower/recursion.hpp"
#include "frontend/lower/types.hpp"

namespace clkc::frontend {

class Program {
 public:
  explicit Program(Context& context);

  Context& context;
  TypeLowering types;
  Hierarchy hierarchy;
  ConstantLowering constants;
  EvaluationOrder order;
  Endings endings;

  /// The lowered function, for a call at `where`. Its parameters are a pointer to the result if
  /// that is indirect, then `this`, then its own.
  ir::Function* function(const clang::FunctionDecl* declaration, clang::SourceLocation where);

  /// A function of support.hpp; null if it has none of that name.
  const clang::FunctionDecl* support(const std::string& name) const;

  const ir::Expr* function_address(const clang::FunctionDecl* declaration,
                                   clang::SourceLocation where);

  /// The variable for a `CLK_LOCAL` declaration; null for any other.
  ir::Variable* group_variable(const clang::VarDecl* declaration);
  [[nodiscard]] const auto& group_variables() const { return group_variables_; }

  /// Refuses members of the classes that have no place in kernels, before their insides confuse.
  void refuse_host_only(const clang::FunctionDecl* callee, clang::SourceLocation where) const;

 private:
  const clang::FunctionDecl* device_version(const clang::FunctionDecl* declaration) const;
  ir::Function* lower(const clang::FunctionDecl* declaration, clang::SourceLocation where);
  void note_call(const clang::FunctionDecl* declaration, clang::SourceLocation where);
  /// Of a cycle, or of a library function that may call itself.
  int level_of(const clang::FunctionDecl* counted);
  ir::Function* declare(const clang::FunctionDecl* declaration);

  /// Recursion is unrolled, so a function's code depends on the calls under way of those functions
  /// that it reaches and that may recurse.
  struct Lowered {
    ir::Function* function;
    std::vector<std::pair<const clang::FunctionDecl*, int>> levels = {};
  };

  std::map<const clang::FunctionDecl*, std::vector<Lowered>> functions_;
  std::set<const clang::FunctionDecl*> reached_;      // those, for the function being lowered
  std::map<const clang::FunctionDecl*, int> active_;  // how often each is on the call chain
  Recursion recursion_;
  llvm::DenseMap<const clang::VarDecl*, ir::Variable*> group_variables_;
};

}  // namespace clkc::frontend
