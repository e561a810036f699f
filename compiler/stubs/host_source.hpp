// Writes the file that the user's own compiler builds: their source, then each kernel's OpenCL C
// and launch stub.
#pragma once

#include <string>

#include "frontend/discover/kernels.hpp"
#include "opencl/print/printer.hpp"
#include "stubs/preprocessing.hpp"

namespace clkc::stubs {

struct Options {
  std::string output;  // where the file will be
  bool fast_math = false;
  bool stdpar = false;  // the host's compiler may not be told where STDPAR's <execution> is
  std::vector<const clang::CallExpr*> sharing_calls = {};  // of standard algorithms
};

struct HostSource {
  std::string text;
  bool is_edited = false;  // so that it has to be compiled in place of the user's file
};

HostSource write_host_source(frontend::Program& program, const Preprocessing& preprocessing,
                             const std::vector<frontend::KernelSource>& kernels,
                             const opencl::PrintedModule& code, const Options& options);

}  // namespace clkc::stubs
