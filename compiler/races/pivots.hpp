// Races through an element that the launch picks, as in `a[k * n + j] /= a[k * n + k]` over `j`.
//
// Item `k` writes what all others read, but only if `k` is among the items. Nothing in the kernel
// says so: it is inferred from the size of the buffer, or from the shape of the index.
#pragma once

#include <optional>

#include "races/far_items.hpp"

namespace clkc::races {

struct Pivot {
  Term unknown;
  Certainty certainty;  // that it is the index of one of the items
};

/// The unknown that stands in the index of `read` where the item's own stands in that of `write`.
std::optional<Pivot> find_pivot(const Launch& launch, const Access& write, const Access& read);

}  // namespace clkc::races
