// Copies code.
#pragma once

#include <functional>

#include "ir/builder.hpp"

namespace clkc::ir {

/// A copy with parameters and locals of its own. `relocate` changes the locations in its body.
Function clone(Builder& build, const Function& function,
               const std::function<Location(Location)>& relocate = {});
Block clone(Builder& build, const Block& block);

}  // namespace clkc::ir
