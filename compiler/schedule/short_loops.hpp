// For GPUs: what a second build gains, once a kernel has run for long with the same sizes. With
// those as constants, a loop over a window or over an item's own few numbers is unrolled, and a
// division becomes a multiplication.
#pragma once

#include <vector>

#include "schedule/table.hpp"

namespace clkc::schedule {

class ShortLoops {
 public:
  /// Marks those loops, and names the sizes to fix. It comes before any other limit of the table.
  ShortLoops(Table& table, ir::Function& flat);

  [[nodiscard]] bool gains() const { return gains_; }
  [[nodiscard]] bool unrolls() const { return !limits_.empty(); }

  [[nodiscard]] Use fixed(Use use) const;

  /// Each of `uses`, after the same for the second build. Even constant strides help where an item
  /// has many loads.
  [[nodiscard]] std::vector<Use> with_fixed_sizes(const std::vector<Use>& uses) const;

 private:
  bool gains_ = false;
  bool has_sizes_ = false;
  std::vector<Limit> limits_;  // under which the marked loops are short
};

/// With marked loops as long as they may be.
std::size_t weight_when_unrolled(const ir::Block& block);

}  // namespace clkc::schedule
