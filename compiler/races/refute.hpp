// Shows by bounds alone that two work-items cannot collide, which spares most kernels the solver.
//
// It takes the linear facts that the formula demands, restates them over the distances between the
// two items' variables, and narrows each variable's range until one is empty. It does so once for
// each index in which the items could first differ.
#pragma once

#include <array>
#include <vector>

#include "races/term.hpp"

namespace clkc::races {

/// One variable of the first item, and the same of the second.
using Twins = std::array<Term, 2>;

/// Whether `formula` is false wherever some of the `indexes` differ. It may not find out.
bool is_refuted(Term formula, const std::vector<Twins>& indexes, const std::vector<Twins>& others);

}  // namespace clkc::races
