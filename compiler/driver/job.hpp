// One source file to compile, and what comes of it.
#pragma once

#include <string>
#include <vector>

#include "driver/flags.hpp"

namespace clkc::driver {

struct Job {
  std::string source;
  Flags flags;
  std::string output;  // where the host source will go
  bool unchecked = false;
  bool dump_ir = false;
};

struct Outcome {
  bool succeeded = false;
  bool uses_clk = false;  // the file includes clk's headers
  bool has_kernels = false;
  std::string diagnostics;
  std::string host_source;
  std::string opencl;
  std::string ir;
  std::vector<std::string> dependencies;
};

/// Writes no file, and prints nothing.
Outcome compile(const Job& job);

}  // namespace clkc::driver
