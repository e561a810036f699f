// Takes a launch's one index as two or three, where the kernel splits it itself, as in
// `row = i / n, column = i % n`. All schedules of that rank then apply, with no division left.
#pragma once

#include <optional>

#include "schedule/table.hpp"

namespace clkc::schedule {

/// The result holds for launches whose size is a multiple of the rows' lengths.
std::optional<Reshaped> delinearise(Table& table, const ir::Function& nest);

}  // namespace clkc::schedule
