// Copies code.
#pragma once

#include "ir/builder.hpp"

namespace clkc::ir {

/// A copy with parameters and locals of its own.
Function clone(Builder& build, const Function& function);
Block clone(Builder& build, const Block& block);

}  // namespace clkc::ir
