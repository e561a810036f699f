// Under MANAGED, makes the local arrays of functions that launch known to the runtime. See
// clk/detail/declared_array.hpp.
#pragma once

#include "stubs/rewriter.hpp"

namespace clkc::stubs {

/// False if there are none.
bool announce_local_arrays(const frontend::Context& context, Rewriter& rewriter);

}  // namespace clkc::stubs
