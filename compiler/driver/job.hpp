// One source file to compile, and what comes of it.
#pragma once

#include <string>
#include <vector>

#include "driver/host_compiler.hpp"

namespace clkc::driver {

/// What a user wants to see of clkc's work.
struct Inspection {
  bool remarks = false;
  std::vector<std::string> dump_after = {};
  std::vector<std::string> disabled_passes = {};
  std::string variant = {};  // of the OpenCL C; empty for all
};

struct Job {
  std::string source;
  Flags flags;
  HostCompiler host;
  std::string output;  // where the host source will go
  bool unchecked = false;
  Inspection inspection = {};
  bool stdpar = false;
  bool managed = false;
};

struct Outcome {
  bool succeeded = false;
  bool uses_clk = false;  // the file includes clk's headers
  bool has_kernels = false;
  bool is_edited = false;            // `host_source` must be compiled in place of the file
  bool depends_on_compiler = false;  // another host compiler might mean another program
  bool depends_on_library = false;   // and so might another release of libstdc++
  std::string revised_source;        // if there is one, it must be parsed in place of the file
  std::string diagnostics;
  std::string host_source;
  std::vector<std::string> opencl;  // pieces that join into a program
  std::string ir;
  std::vector<std::string> dependencies;
};

/// Writes no file, and prints nothing.
Outcome compile(const Job& job);

}  // namespace clkc::driver
