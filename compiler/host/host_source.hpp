// Writes the file that the user's own compiler builds: their source, then each kernel's OpenCL C
// and launch stub.
#pragma once

#include <string>

#include "frontend/kernels.hpp"
#include "host/preprocessing.hpp"
#include "opencl/printer.hpp"

namespace clkc::host {

struct Options {
  std::string output;  // where the file will be
  bool fast_math = false;
};

std::string write_host_source(frontend::Program& program, const Preprocessing& preprocessing,
                              const std::vector<frontend::KernelSource>& kernels,
                              const opencl::PrintedModule& code, const Options& options);

}  // namespace clkc::host
