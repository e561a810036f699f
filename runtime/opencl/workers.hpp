// Places the threads of a CPU driver.
#pragma once

#include "opencl/device.hpp"

namespace clk::detail::opencl {

/// Gives each of PoCL's workers a core of its own, if they are as many as the cores that the
/// process may use. Left alone, Linux often wakes two on one core, and parts them only after
/// milliseconds. PoCL's own `POCL_AFFINITY` is no default, because it ignores `taskset`.
void spread_pocl_workers(const device& target, cl_context context);

}  // namespace clk::detail::opencl
