#include "schedule/find_crossings.hpp"

#include <algorithm>

#include "analysis/strides.hpp"
#include "ir/walk.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;

void find_crossings(Kernel& kernel) {
  if (kernel.grouped || kernel.rank < 2) return;
  const std::vector<Function*> functions = reachable_functions({kernel.item});
  const Strides along_row(functions, kernel.item->parameters[kernel.rank - 1]);
  const Strides down_column(functions, kernel.item->parameters[kernel.rank - 2]);
  const bool has_loops = std::ranges::any_of(functions, [](const Function* function) {
    return has_statement(function->body, Stmt::Kind::loop);
  });
  const auto crosses = [&](const Expr* node) {
    if (node->op != Op::deref || node->operand()->type->space != Space::global) return false;
    const int along = along_row.of(node->operand());
    const int down = down_column.of(node->operand());
    // What all rows share is worth a tile only if there is much of it.
    return along > std::max(down, 1) && (down != 0 || has_loops);
  };
  kernel.crosses_rows = std::ranges::any_of(
      functions, [&](const Function* function) { return any_node(function->body, crosses); });
}

}  // namespace clkc::schedule
