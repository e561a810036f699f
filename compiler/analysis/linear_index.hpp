// Indexes of the form `first + stride0 * i0 + ...`, whose factors a launch can compute.
#pragma once

#include <array>
#include <optional>
#include <unordered_map>
#include <vector>

#include "analysis/symbolic_bounds.hpp"

namespace clkc::analysis {

/// Nodes of `SymbolicBounds`: the constant term, then a factor for each of the launch's indexes.
/// It equals its expression modulo 2^32, so wrapping and casts of 32 bits or more do not matter.
using LinearIndex = std::array<std::size_t, 4>;

class LinearIndexes {
 public:
  LinearIndexes(const ir::Kernel& kernel, SymbolicBounds& bounds);

  /// Lets `of` take the expressions of the callee, as this call runs them. It must be the only one.
  void enter(const ir::Expr* call);

  /// The form of an expression of the kernel's item, if it has one.
  std::optional<LinearIndex> of(const ir::Expr* node);

  /// The same for the element of `range` that a pointer leads to.
  std::optional<LinearIndex> element_of(const ir::Expr* pointer, const ir::Variable* range);

 private:
  [[nodiscard]] bool is_uniform(const LinearIndex& form) const;
  [[nodiscard]] LinearIndex uniform(std::size_t node) const { return {node, zero_, zero_, zero_}; }
  void learn(const ir::Function& function, const std::vector<std::optional<LinearIndex>>& given);
  std::optional<LinearIndex> result_of(const ir::Expr* call);
  std::size_t number(std::int64_t value);
  LinearIndex sum(LinearIndex left, const LinearIndex& right);
  LinearIndex scaled(LinearIndex form, std::size_t factor);
  std::optional<LinearIndex> arithmetic(const ir::Expr* node);
  std::optional<LinearIndex> captured(const ir::Expr* place);

  const ir::Kernel& kernel_;
  SymbolicBounds& bounds_;
  std::size_t zero_ = number(0);
  std::size_t one_ = number(1);
  std::unordered_map<const ir::Variable*, LinearIndex> variables_;
};

}  // namespace clkc::analysis
