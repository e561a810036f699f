// Runs the callbacks of `event::then`. Drivers forbid blocking in their own callbacks, and skip
// some, so each lane has a thread that waits for its operations in turn.
#pragma once

#include <functional>

#include "core/operation.hpp"

namespace clk::detail {

/// The result retires once `callback` has returned.
operation_ptr call_after(const operation_ptr& earlier, std::function<void()> callback);

/// Returns once `work` is retired, whether it is a command or a callback.
void wait_until_retired(operation& work);

/// Waits for the callbacks added so far, and says whether there were any. On a callback's own
/// thread it does nothing.
bool wait_for_callbacks();

}  // namespace clk::detail
