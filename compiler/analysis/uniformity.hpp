// What differs between items that run together, and what they share.
#pragma once

#include <unordered_set>

#include "ir/nodes.hpp"

namespace clkc::analysis {

using VariableSet = std::unordered_set<const ir::Variable*>;

class Uniformity {
 public:
  struct Given {
    VariableSet varying;
    /// Shared although each item stores to them, such as a count of items.
    VariableSet tallies = {};
    /// A branch that opens by declaring one of these is shared, whatever it holds.
    VariableSet anchors = {};
    /// Tells other nodes that differ, such as an item's number.
    bool (*also_varies)(const ir::Expr* node) = nullptr;
  };

  /// The body may call no function that reaches global memory.
  Uniformity(const ir::Block& body, Given given);

  [[nodiscard]] bool varies(const ir::Expr* value) const;

  /// Whether the statement itself runs once for all items. Those in it may not. A branch or a short
  /// loop is shared only for the sake of a long loop in it, or if all of it is.
  [[nodiscard]] bool is_shared(const ir::Stmt& statement) const;

 private:
  void spread(const ir::Block& block);

  Given given_;
};

}  // namespace clkc::analysis
