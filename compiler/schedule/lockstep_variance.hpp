// For `add_lockstep`: what differs between the lanes, and what they share.
#pragma once

#include <unordered_set>
#include <vector>

#include "ir/nodes.hpp"
#include "schedule/lockstep_lanes.hpp"

namespace clkc::schedule {

/// Roughly in instructions, and exact only for cheap code.
std::size_t cost_of(const ir::Block& block);

class Variance {
 public:
  /// The last parameter of `flat` is the index that counts up from lane to lane.
  Variance(const ir::Function& flat, const Lanes& lanes);

  [[nodiscard]] bool varies(const ir::Variable* variable) const {
    return varying_.contains(variable);
  }

  /// Whether the statement itself runs once for all lanes. Those in it may not.
  [[nodiscard]] bool is_shared(const ir::Stmt& statement) const;

  /// The pointers by which neighbouring lanes reach parts of global memory that are far apart.
  [[nodiscard]] std::vector<const ir::Expr*> scattered_pointers(const ir::Block& block) const;

  /// Whether what only some lanes do is cheap, since a vector does it for all.
  [[nodiscard]] bool branches_cheaply(const ir::Block& block) const;

 private:
  [[nodiscard]] bool varies(const ir::Expr* value) const;
  [[nodiscard]] bool is_scattered(const ir::Expr* value) const;
  void spread(const ir::Block& block);

  const Lanes& lanes_;
  std::unordered_set<const ir::Variable*> varying_;
  std::unordered_set<const ir::Variable*> scattered_;  // may be far apart in neighbouring lanes
};

}  // namespace clkc::schedule
