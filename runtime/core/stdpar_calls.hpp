// A standard algorithm has no caller to throw to, so in a time loop it need not wait to learn that
// its indexes were good. Its data reach the host only after a wait, which ends the program if not.
#pragma once

#include <string>

#include "support/kernel_info.hpp"

namespace clk::detail {

/// Whether this launch may leave its failure to a later wait. A kernel's first few do not, since
/// most mistakes show at once, and nor does one that can throw.
bool may_fail_later(kernel_info& kernel);

/// Locks may be held, so it runs none of the program's handlers.
[[noreturn]] void end_program(const std::string& failure);

}  // namespace clk::detail
