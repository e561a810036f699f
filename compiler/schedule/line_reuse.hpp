// When it pays a GPU to jam the neighbouring items of a launch with one index. Their loads then no
// longer lie side by side across work-items, so they must share all that their loops load.
#pragma once

#include <optional>
#include <vector>

#include "schedule/table.hpp"

namespace clkc::schedule {

struct LineReuse {
  bool has_windows = false;         // as in a filter; else all items load the same elements
  const ir::Expr* trips = nullptr;  // of a loop that shares, if a launch may know them
};

std::optional<LineReuse> reuse_on_line(Table& table, ir::Function& flat);

std::vector<Use> uses_on_line(Table& table, const LineReuse& reuse, std::uint64_t most_items);

}  // namespace clkc::schedule
