// For GPUs: with few items, nothing hides the wait for a load but the item's own next loads. So a
// loop first goes round in unrolled batches, and the driver's own unrolling takes what is left.
#pragma once

#include <optional>

#include "schedule/table.hpp"

namespace clkc::schedule {

struct Batches {
  ir::Location location;  // of a loop that has them
  Limit has_one;          // holds if that is long enough, or else always
};

std::optional<Batches> batch_iterations(Table& table, ir::Function& flat);

}  // namespace clkc::schedule
