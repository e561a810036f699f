// What the steps of `add_lockstep` tell each other about the lanes.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "ir/nodes.hpp"

namespace clkc::schedule {

constexpr std::uint64_t most_lanes = 256;  // CLK_LANES in the prelude's launch.cl

struct LaneRange {
  const ir::Expr* from;
  const ir::Expr* to;
  /// A few lanes, of a constant number, are unrolled or make one short vector.
  enum class Form : std::uint8_t { wide, short_vector, unrolled } form = Form::wide;
};

struct Lanes {
  ir::Variable* lane;
  LaneRange all;

  /// Variables that all lanes share although each stores to them, such as a count of lanes.
  std::unordered_set<const ir::Variable*> tallies = {};
  /// Counters of loops that each lane goes round by itself, although all would do so alike.
  std::unordered_set<const ir::Variable*> own_counters = {};

  /// Shared variables whose declarations narrow the rest of their blocks to some lanes.
  std::unordered_map<const ir::Variable*, LaneRange> narrowings = {};
};

}  // namespace clkc::schedule
