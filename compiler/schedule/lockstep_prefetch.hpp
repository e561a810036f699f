// Fetches the rows of the next few lanes while the present ones are summed.
#pragma once

#include <optional>
#include <vector>

#include "ir/builder.hpp"

namespace clkc::schedule {

/// Statements that may open a round of the loop with this body. Nothing if working out one of its
/// `pointers` that early could do harm.
std::optional<ir::Block> prefetches_of(ir::Builder& build,
                                       const std::vector<const ir::Expr*>& pointers,
                                       const ir::Block& body);

/// A test that holds once for each cache line, if `pointer` moves with `counter`.
const ir::Expr* starts_cache_line(ir::Builder& build, const ir::Expr* counter,
                                  const ir::Expr* pointer);

}  // namespace clkc::schedule
