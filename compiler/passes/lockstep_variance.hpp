// The second step of `add_lockstep`: what differs between the lanes, and what they share.
#pragma once

#include <unordered_set>

#include "ir/nodes.hpp"

namespace clkc::passes {

class Variance {
 public:
  /// The last parameter of `flat` is the index that counts up from lane to lane.
  explicit Variance(const ir::Function& flat);

  [[nodiscard]] bool varies(const ir::Variable* variable) const {
    return varying_.contains(variable);
  }

  /// Whether the statement itself runs once for all lanes. Those in it may not.
  [[nodiscard]] bool is_shared(const ir::Stmt& statement) const;

  /// Whether all lanes go round every long loop alike.
  [[nodiscard]] bool keeps_step(const ir::Block& block) const;

  /// Whether, in those loops, neighbouring lanes reach neighbouring parts of global memory. If not,
  /// each item is better off walking its own part in peace.
  [[nodiscard]] bool stays_close(const ir::Block& body) const;

  /// Whether what only some lanes do in those loops is cheap, since a vector does it for all.
  [[nodiscard]] bool branches_cheaply(const ir::Block& body) const;

 private:
  [[nodiscard]] bool varies(const ir::Expr* value) const;
  [[nodiscard]] bool is_scattered(const ir::Expr* value) const;
  void spread(const ir::Block& block);

  std::unordered_set<const ir::Variable*> varying_;
  std::unordered_set<const ir::Variable*> scattered_;  // may be far apart in neighbouring lanes
};

}  // namespace clkc::passes
