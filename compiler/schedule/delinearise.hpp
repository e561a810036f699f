// Takes a launch's one index as two or three, where the kernel splits it itself, as in
// `row = i / n, column = i % n`. All schedules of that rank then apply, with no division left.
#pragma once

#include <optional>
#include <vector>

#include "schedule/table.hpp"

namespace clkc::schedule {

struct Delinearised {
  ir::Function flat;
  Table::Shape shape;
};

/// The result holds for launches whose size is a multiple of the rows' lengths.
std::optional<Delinearised> delinearise(Table& table, const ir::Function& nest);

}  // namespace clkc::schedule
