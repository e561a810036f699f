// Notices when a driver with `quirk::cuts_loops_short` has done so.
//
// After that, every loop of the work-item ends after one iteration. So the entry ends with a loop
// of two, and reports a fault if it is cut short.
#pragma once

#include <string>

#include "opencl/fault_log.hpp"
#include "opencl/program.hpp"
#include "support/kernel_info.hpp"

namespace clk::detail::opencl {

/// The kernel's source, with the check and its parameters added to the entry.
std::string with_loop_check(const kernel_info& kernel);

/// Call it after the kernel's own arguments.
void bind_loop_check(program::binder& bound, const fault_log& log, std::uint64_t serial);

}  // namespace clk::detail::opencl
