// Replaces a temporary whose type only wraps a pointer or a number, such as an iterator, by that.
#pragma once

#include "ir/builder.hpp"

namespace clkc::passes {

/// Says whether it replaced any.
bool unwrap_variables(ir::Builder& build, ir::Function& function);

}  // namespace clkc::passes
