// Loops: their counters, their other induction variables, and what they carry.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/usage.hpp"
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

/// Of a loop from a number to a number, or along a whole array.
std::optional<std::int64_t> constant_trip_count(const ir::Expr* first, const CountedLoop& loop);

/// The counter of a loop between small constants.
struct ShortCounter {
  ir::Variable* counter;
  std::int64_t least;
  std::int64_t most;
};

std::vector<ShortCounter> short_counters_of(ir::Block& body);

/// An integer or pointer that a statement moves by `step`.
struct Induction {
  ir::Variable* variable;
  const ir::Expr* step;
  bool falls;
};

std::optional<Induction> as_induction(const ir::Stmt& statement);

/// How many of the loop's statements declare or store to it.
int stores_to(const ir::Stmt& loop, const ir::Variable* variable);

/// Whether a value is the same in every iteration, as far as variables go.
bool is_invariant_in(const ir::Stmt& loop, const ir::Expr* value);

/// Whether it is also the same before the loop, and can be computed there at no risk.
bool is_steady_in(const ir::Stmt& loop, const ir::Expr* value, const Usage& usage);

/// Those that only the loop's own step changes, and always by the same amount.
std::vector<Induction> inductions_of(const ir::Stmt& loop);

/// The variables from outside a block that it stores to.
std::vector<ir::Variable*> carried_by(const ir::Block& block);

/// Whether a loop's body updates a float that lasts from one iteration to the next.
bool sums_floats(const ir::Block& body);

/// A loop that the driver has not been asked to unroll away.
bool is_long_loop(const ir::Stmt& statement);
bool has_long_loop(const ir::Stmt& statement);

}  // namespace clkc::analysis
