// The last touches for the reader. They come after all analysis, which needs each call with effects
// as a statement of its own, and knows `min` and `max` only as `?:`.
#pragma once

#include "ir/builder.hpp"

namespace clkc::opencl {

/// Moves temporaries into the statement that uses them, and names the rest after their values.
void polish(ir::Builder& build);

}  // namespace clkc::opencl
