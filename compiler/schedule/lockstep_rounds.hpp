// Lockstep for a loop that lanes leave at different times, as in the Mandelbrot set.
//
// All lanes try a round together. One that would leave the loop, or do anything that suits no
// vector, takes its round back. Once few get on, each runs the loop itself from where it stands.
#pragma once

#include <optional>

#include "ir/builder.hpp"
#include "schedule/lanes.hpp"

namespace clkc::schedule {

/// The statements to put before the loop. Nothing if vectors would not gain.
std::optional<ir::Block> rounds_in_lockstep(ir::Builder& build, const ir::Stmt& loop,
                                            LaneRange range, Lanes& lanes);

}  // namespace clkc::schedule
