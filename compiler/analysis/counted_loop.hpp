// Recognises loops that step one variable by one towards a limit.
#pragma once

#include <optional>

#include "ir/nodes.hpp"

namespace clkc::analysis {

/// `for (; counter < limit; ++counter)`, or with `<=` or `!=`. The counter may be a pointer, or the
/// one inside an iterator.
struct CountedLoop {
  const ir::Expr* counter;
  const ir::Expr* limit;
  ir::Op test;
};

/// Nothing if the statement is no such loop, or if its body assigns to the counter.
std::optional<CountedLoop> as_counted_loop(const ir::Stmt& loop);

/// The value with which the statement declares the loop's counter, or null.
const ir::Expr* first_value(const ir::Stmt& statement, const CountedLoop& loop);

}  // namespace clkc::analysis
