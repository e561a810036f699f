// Decides whether two work-items make two accesses to the same bytes, by branch and bound.
//
// It takes a box of points for each access. A pair is dropped if either access is not made there,
// if their addresses cannot meet, or if they meet only within one item; otherwise one box is split.
#pragma once

#include <functional>

#include "core/argument_places.hpp"
#include "core/footprint_boxes.hpp"

namespace clk::detail::footprint {

struct box_search {
  std::span<const term> terms;
  std::span<const std::int64_t> values;  // of the terms, at any one point
  std::span<const host_extent> places;
  box launch;
  std::array<std::int64_t, item_axes> together;  // the items that barriers may order
  int budget;                                    // of pairs of boxes

  using confirm = std::function<bool(const point&, const point&)>;

  /// Offers the points at which they may race until it is told that they do. False if it ran out of
  /// budget before it was told so, or had offered all.
  bool decide(const touch& first, const touch& second, const confirm& races);
};

}  // namespace clk::detail::footprint
