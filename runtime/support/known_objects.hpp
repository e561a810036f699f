// Under MANAGED, the objects outside the heap whose bounds are known.
#pragma once

#include <span>
#include <vector>

#include "support/interval_set.hpp"

namespace clk::detail {

struct known_objects {
  std::vector<interval> in_order;  // they may touch, but do not overlap

  [[nodiscard]] std::span<const interval> overlapping(interval addresses) const {
    return {std::ranges::upper_bound(in_order, addresses.begin, {}, &interval::end),
            std::ranges::lower_bound(in_order, addresses.end, {}, &interval::begin)};
  }

  /// The one that holds `address`, with any that ends there. Empty if none holds it.
  [[nodiscard]] interval around(std::size_t address) const {
    const std::span<const interval> near = overlapping({address - 1, address + 1});
    if (near.empty() || near.back().end <= address) return {};
    return {near.front().begin, near.back().end};
  }
};

}  // namespace clk::detail
