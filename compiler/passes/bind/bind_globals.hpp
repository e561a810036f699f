// Makes captures of the globals that a kernel reads, so that each launch brings their values.
#pragma once

#include <vector>

#include "ir/builder.hpp"

namespace clkc::passes {

/// Adds them to the kernel's roots, and copies the functions that reach one, since other kernels
/// may share those. Where a launch in groups has ranges, their starts count as globals that
/// `get_global_id` reads. Gives the copies, callees first.
std::vector<ir::Function*> bind_globals(ir::Builder& build, ir::Kernel& kernel);

}  // namespace clkc::passes
