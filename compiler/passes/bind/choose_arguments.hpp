// Decides how each captured object that the code still names gets to the device.
#pragma once

#include "analysis/captures.hpp"

namespace clkc::passes {

/// Where each object that the entry assembles is on the host.
using Assembled = std::map<const ir::Variable*, ir::Path>;

/// The second half of `bind_captures`. Plain data becomes an argument. An object that holds
/// pointers or lambdas is assembled again in the entry, from arguments of its own.
Assembled choose_arguments(ir::Builder& build, ir::Kernel& kernel, analysis::Captures& captures);

}  // namespace clkc::passes
