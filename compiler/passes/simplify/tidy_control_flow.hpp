// Removes branches that cannot run, and makes expressions again of `?:`, `&&` and `||`.
#pragma once

#include "ir/builder.hpp"

namespace clkc::passes {

/// Says whether it changed anything.
bool tidy_control_flow(ir::Builder& build, ir::Function& function);

}  // namespace clkc::passes
