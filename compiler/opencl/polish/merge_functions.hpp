// Keeps one of each set of functions that were copied for different arguments, and came out alike.
#pragma once

#include "ir/builder.hpp"

namespace clkc::opencl {

/// Functions must already get all that they use as parameters.
void merge_functions(ir::Builder& build);

}  // namespace clkc::opencl
