// The updates that can be gathered in any order: atomic ones, and a loop's own.
#pragma once

#include <optional>
#include <vector>

#include "ir/builder.hpp"

namespace clkc::analysis {

/// `less` if a `?:` gives the smaller of two values, and `greater` if the larger.
std::optional<ir::Op> extreme_of(const ir::Expr* choice);

/// An associative and commutative operation.
struct Combiner {
  ir::Op operation;         // `less` for a minimum, and `greater` for a maximum
  const ir::Type* type;     // in which it is done
  bool skips_nans = false;  // as `fmin` and `fmax` do

  [[nodiscard]] const ir::Expr* identity(ir::Builder& build) const;
  const ir::Expr* combine(ir::Builder& build, const ir::Expr* total, const ir::Expr* value) const;
};

struct AtomicUpdate : Combiner {
  const ir::Expr* call;  // of the pointer and the operand
};

/// Of global memory, as a statement of its own.
std::optional<AtomicUpdate> as_atomic_update(ir::Builder& build, const ir::Stmt& statement);

struct Reduction : Combiner {
  const ir::Expr* place;  // a variable, or a member of one
};

/// All that a loop's body carries, if it only ever combines each number with others. Floats count
/// only where the source lets them be reordered. The body's calls must be inlined.
std::optional<std::vector<Reduction>> reductions_of(ir::Builder& build, const ir::Stmt& loop);

}  // namespace clkc::analysis
