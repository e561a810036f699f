// Keeps `CLK_LOCAL` variables that are too large for the host device from harming the program.
//
// On the host they are thread-local, which is taken from the stack of every thread, a driver's too.
// The launch would be refused, but the program would crash before that.
#pragma once

#include "frontend/lower/program.hpp"
#include "stubs/rewriter.hpp"

namespace clkc::stubs {

/// Makes them plain statics, which no launch on the host gets to use.
void defuse_oversized_locals(const frontend::Program& program, const Preprocessing& preprocessing,
                             Rewriter& rewriter);

}  // namespace clkc::stubs
