// For `chain_recursion`: makes one loop of the depths of a chain that came out alike, as most do.
// Their variables become arrays with an element for each depth.
#pragma once

#include <vector>

#include "ir/builder.hpp"

namespace clkc::opencl {

/// Stands before a depth's one call of the next.
inline constexpr std::string_view deeper_label = "deeper";

/// Each of these declares at its top all the variables that must outlast that call.
void roll_recursion(ir::Builder& build, const std::vector<ir::Function*>& depths);

}  // namespace clkc::opencl
