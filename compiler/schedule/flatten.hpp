// Makes one function that shows all of an item's loops, accesses and indexes.
#pragma once

#include <optional>

#include "ir/builder.hpp"

namespace clkc::schedule {

/// A copy without returns, `continue`s and the checks that a launch proves. Calls are inlined that
/// loop, reach global memory or work out an index. Nothing if that cannot be done, or grows too
/// large. `hides_calls` tells whether a failure in the copy would lack the line of a library's
/// caller.
std::optional<ir::Function> flatten(ir::Builder& build, const ir::Function& item,
                                    bool& hides_calls);

/// A copy of part of such a function, with no call left but those that `?:`, `&&` or `||` may skip.
std::optional<ir::Block> with_all_calls_inlined(ir::Builder& build, const ir::Block& block);

bool may_fail_when_proved(const ir::Block& code);
bool may_fail_when_proved(ir::Function& function);

}  // namespace clkc::schedule
