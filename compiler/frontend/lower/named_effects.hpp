// The variables and members that an expression is seen to change, and those that it uses. It
// follows calls but not where pointers lead, so it finds only conflicts that are really there to be
// seen.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "frontend/clang.hpp"

namespace clkc::frontend {

/// What an assignment, `++` or `--` changes; null for any other node.
const clang::Expr* changed_by(const clang::Stmt* node);

class NamedEffects {
 public:
  /// Whether one changes something that the other uses.
  bool conflict(const clang::Expr* left, const clang::Expr* right);

 private:
  /// A variable or a member of `this`, then members of that. A null follows a pointer, and the
  /// elements of an array count as the whole. It is empty for a place with no name.
  using Name = std::vector<const clang::ValueDecl*>;

  struct Names {
    std::set<Name> changed;
    std::set<Name> used;  // also those changed
  };

  static Name name_of(const clang::Expr* place);
  static Name pointee_of(const clang::Expr* pointer);
  const Names& of_body(const clang::FunctionDecl* function);
  void add(const clang::Stmt* node, Names& names);
  void add_call(const clang::CallExpr* call, Names& names);

  std::map<const clang::FunctionDecl*, Names> bodies_;
};

}  // namespace clkc::frontend
