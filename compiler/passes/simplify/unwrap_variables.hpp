// Replaces an iterator, or another struct that a loop counts with, by a variable for each member.
#pragma once

#include "ir/builder.hpp"

namespace clkc::passes {

/// It takes off one level of struct. Says whether it replaced any.
bool unwrap_variables(ir::Builder& build, ir::Function& function);

}  // namespace clkc::passes
