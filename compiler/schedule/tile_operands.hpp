// Splits the body of a loop into operands, which can be staged, and the arithmetic on them.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "schedule/joint_loops.hpp"

namespace clkc::schedule {

struct TileOperand {
  const ir::Expr* formula;  // of the counter and one index
  ir::Variable* value;      // stands for it in the body
  int side;                 // which of the two indexes
  bool is_speculated;       // the item itself does not always compute it
  bool runs_along_loop;     // so the next iteration's is nearer in memory than the next item's
};

struct StagedBody {
  std::vector<TileOperand> operands;
  ir::Block arithmetic;  // it does no harm for an item that is not there
};

/// Nothing unless the loop reads something for each of the `tiled` indexes, and nothing for both.
std::optional<StagedBody> split_operands(ir::Builder& build, const analysis::ClosedForms& forms,
                                         const JointLoops::Loop& loop,
                                         std::array<ir::Variable*, 2> tiled);

}  // namespace clkc::schedule
