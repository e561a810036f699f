// The first step of `add_lockstep`: one function that shows all of an item's loops and accesses.
#pragma once

#include <optional>

#include "ir/builder.hpp"

namespace clkc::schedule {

/// A loop that the driver has not been asked to unroll away.
bool is_long_loop(const ir::Stmt& statement);
bool has_long_loop(const ir::Stmt& statement);

/// A copy without checks, returns and `continue`s, with the calls inlined that loop or reach global
/// memory. Nothing if that cannot be done, or grows too large.
std::optional<ir::Function> flatten(ir::Builder& build, const ir::Function& item);

/// A copy of part of such a function, with no call left but those that `?:`, `&&` or `||` may skip.
std::optional<ir::Block> with_all_calls_inlined(ir::Builder& build, const ir::Block& block);

}  // namespace clkc::schedule
