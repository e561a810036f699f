// Gives each use of a recycled variable one of its own, as where C code declares `k` or `sum` once
// for several loops. Each is then declared with its first value.
#pragma once

#include "ir/builder.hpp"

namespace clkc::passes {

/// Says whether it split any.
bool split_variables(ir::Builder& build, ir::Function& function);

}  // namespace clkc::passes
