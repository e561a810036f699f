// Decides which multiplications fuse with an addition. Drivers are told to fuse no others, so every
// schedule of a kernel gives the same bits.
#pragma once

#include "ir/builder.hpp"

namespace clkc::passes {

/// A product fuses with the sum or difference that it is written in, or that is its only use.
void contract(ir::Builder& build);

}  // namespace clkc::passes
