// The atomic updates that can be gathered in any order.
#pragma once

#include <optional>

#include "ir/builder.hpp"

namespace clkc::analysis {

struct AtomicUpdate {
  const ir::Expr* call;  // of the pointer and the operand
  ir::Op operation;      // `less` for a minimum, and `greater` for a maximum
  const ir::Type* type;  // in which that is done

  [[nodiscard]] const ir::Expr* identity(ir::Builder& build) const;
  const ir::Expr* combine(ir::Builder& build, const ir::Expr* total, const ir::Expr* value) const;
};

/// Of global memory, as a statement of its own.
std::optional<AtomicUpdate> as_atomic_update(ir::Builder& build, const ir::Stmt& statement);

}  // namespace clkc::analysis
