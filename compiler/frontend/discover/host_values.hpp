// Reads the integers and the sizes of ranges in host code, as arithmetic on unknowns.
#pragma once

#include <llvm/ADT/FoldingSet.h>

#include <optional>
#include <set>
#include <vector>

#include "frontend/context.hpp"

namespace clkc::frontend {

/// Without parentheses, copies, and conversions that keep every likely size.
const clang::Expr* plain(const clang::Expr* node);

/// Whether a kernel is given the elements and the size of an object of this type.
bool is_range(clang::QualType type);

/// What one function does with its variables.
struct VariableUses {
  explicit VariableUses(const clang::FunctionDecl* function);

  const clang::FunctionDecl* function;
  std::set<const clang::Decl*> changed;  // a range counts only if its size may change
  std::vector<const clang::BinaryOperator*> comparisons;

 private:
  void find(const clang::Stmt* node);
};

/// The values around one launch. With `is_earlier` an expression was computed before the launch,
/// so only what cannot have changed since is of use.
class HostValues {
 public:
  HostValues(const clang::ASTContext& ast, const VariableUses& uses) : ast_(ast), uses_(uses) {}

  /// Of an integer, or the size of a range.
  std::optional<ir::HostValue> value_of(const clang::Expr* written, bool is_earlier);

  /// The same, or an unknown that is related to nothing else.
  ir::HostValue value_or_unknown(const clang::Expr* node, bool is_earlier);

  /// The first value of the variable that `node` names, if it keeps that value.
  const clang::Expr* initializer(const clang::Expr* node);

  /// Adds the number of unknowns read so far, and their caps.
  void describe_unknowns(ir::LaunchShape& shape);

 private:
  [[nodiscard]] const clang::VarDecl* steady_variable(const clang::Expr* node) const;
  [[nodiscard]] std::optional<std::int64_t> constant(const clang::Expr* node) const;
  ir::HostValue unknown(const clang::Expr* node, bool is_fresh = false);
  std::optional<ir::HostValue> arithmetic(const clang::Expr* node, bool is_earlier);
  std::optional<ir::HostValue> constructed_size(const clang::Expr* node, bool is_earlier);

  const clang::ASTContext& ast_;
  const VariableUses& uses_;
  std::vector<llvm::FoldingSetNodeID> unknowns_;
  std::vector<ir::LaunchShape::Cap> caps_;
  int steps_ = 0;
};

}  // namespace clkc::frontend
