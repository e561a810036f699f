// Checks the rules of the IR between passes.
#pragma once

#include <string_view>

#include "ir/module.hpp"

namespace clkc::ir {

/// Throws an InternalError that names `stage` if types disagree, a variable is used outside its
/// scope, or a store is not to a place.
void verify(const Module& module, std::string_view stage);

}  // namespace clkc::ir
