// Where an item goes in global memory, found by running it on made-up numbers: large sizes, and an
// index well inside them. That sees through clamps, remainders and any spelling. It only tells
// which schedule pays, and no result depends on it.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "ir/nodes.hpp"

namespace clkc::analysis {

struct Touch {
  const ir::Expr* place;  // as far down its members as the code goes
  std::uint64_t address;
  std::uint64_t weight;  // a guess at how often it happens, from the long loops around it
  bool is_store;
};

/// How far some of the item's indexes and loop counters are from their usual values.
using Shifts = std::unordered_map<const ir::Variable*, std::uint64_t>;

/// It takes all branches, a long loop once, and a short one as often as it runs. So whatever the
/// shifts, the list has the same places in the same order.
std::vector<Touch> sample_accesses(const ir::Function& flat, const Shifts& shifts = {});

/// How far each access moves when one index or counter goes up by one.
class Strides {
 public:
  Strides(const ir::Function& flat, const ir::Variable* moving);

  /// In bytes, without a sign.
  [[nodiscard]] std::uint64_t of(const ir::Expr* place) const;

  /// Whether each step differs, as when memory holds the index.
  [[nodiscard]] bool is_irregular(const ir::Expr* place) const;

  /// Whether neighbours are more than a few elements apart.
  [[nodiscard]] bool is_far(const ir::Expr* place) const;

 private:
  std::unordered_map<const ir::Expr*, std::uint64_t> strides_;  // by the root of each place
};

}  // namespace clkc::analysis
