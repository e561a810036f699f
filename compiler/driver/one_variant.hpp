// The OpenCL C of one variant, as a reader wants it: with no `#if`, and no prelude that it does not
// use.
#pragma once

#include <string>

#include "opencl/print/printer.hpp"

namespace clkc::driver {

/// `name` is a kind of device, or the start of a schedule's name. It leaves out the kernels that
/// have no such schedule.
std::string one_variant(const ir::Module& module, const opencl::PrintedModule& code,
                        const std::string& name);

}  // namespace clkc::driver
