// Values as formulas of an item's indexes, its loops' counters, and what no item changes. Any
// work-item can compute such a formula, for any index and iteration and at any time.
#pragma once

#include <unordered_map>

#include "analysis/uniformity.hpp"
#include "ir/builder.hpp"

namespace clkc::analysis {

class ClosedForms {
 public:
  /// `flat` is an item that calls no function that reaches global memory. Loads count as formulas
  /// only `with_loads`, which is for launches whose ranges are distinct.
  ClosedForms(ir::Builder& build, const ir::Kernel& kernel, const ir::Function& flat,
              bool with_loads);

  /// With all other variables written out. Null if it has none, or a very long one.
  [[nodiscard]] const ir::Expr* of(const ir::Expr* value) const;

  /// The same with the variables that have a formula without loads, and the rest left as it is.
  [[nodiscard]] const ir::Expr* with_indexes_written_out(const ir::Expr* value) const;

  /// The argument that a pointer leads into. Null if that may differ, or it is none.
  [[nodiscard]] const ir::Argument* range_of(const ir::Expr* pointer) const;

  [[nodiscard]] bool is_counter(const ir::Variable* variable) const {
    return counters_.contains(variable);
  }

 private:
  [[nodiscard]] bool is_closed(const ir::Expr* node) const;

  ir::Builder& build_;
  bool with_loads_;
  VariableSet leaves_;
  VariableSet counters_;
  std::unordered_map<const ir::Variable*, const ir::Expr*> formulas_;
  std::unordered_map<const ir::Variable*, const ir::Argument*> ranges_;
};

/// Whether the node reads global memory itself: it is an element or an object there.
bool is_global_access(const ir::Expr* node);

}  // namespace clkc::analysis
