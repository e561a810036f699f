// The items of a lockstep schedule, each in a lane of the CPU's vectors.
#pragma once

#include <unordered_map>

#include "analysis/uniformity.hpp"

namespace clkc::schedule {

constexpr std::uint64_t most_lanes = 256;

struct LaneRange {
  const ir::Expr* from;
  const ir::Expr* to;
  /// A few lanes, of a constant number, are unrolled or make one short vector.
  enum class Form : std::uint8_t { wide, short_vector, unrolled } form = Form::wide;
};

struct Lanes {
  ir::Variable* lane;
  LaneRange all;
  analysis::Uniformity::Given given;

  /// Shared variables whose declarations narrow the rest of their blocks to some lanes.
  std::unordered_map<const ir::Variable*, LaneRange> narrowings = {};

  /// The trip count of a loop that gains only if it is long, when no other loop gains.
  const ir::Expr* long_row = nullptr;
};

}  // namespace clkc::schedule
