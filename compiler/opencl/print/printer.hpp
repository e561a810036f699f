// Prints a module as OpenCL C 1.2. Each kernel is a program of its own, so that a run builds only
// what it launches, and a kernel that a device cannot take does not stop the others.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ir/module.hpp"

namespace clkc::opencl {

struct SourceLine {
  std::string file;
  unsigned line = 0;
};

/// Who decides whether a multiplication fuses with an addition.
enum class Fusing : std::uint8_t { none, by_clkc, by_driver };

struct Options {
  Fusing fusing = Fusing::by_clkc;
  bool line_directives = false;  // so that Oclgrind and profilers name C++ lines
  std::function<SourceLine(ir::Location)> locate;
};

/// An element-wise kernel's item, as a function that a fused kernel can call. See detail/abi.hpp.
struct PrintedStep {
  std::string function;  // empty if the kernel has none
  std::string text;
  std::vector<std::size_t> pieces;  // that it needs
  std::vector<std::string> types;   // of each argument, or of its elements
};

struct PrintedKernel {
  std::string entry;
  std::vector<std::size_t> pieces;
  bool uses_double = false;
  bool uses_printf = false;
  PrintedStep step = {};
};

struct PrintedModule {
  /// Top-level declarations, which kernels share. Joined, they are a program with all the kernels.
  std::vector<std::string> pieces;
  std::vector<std::string> names;      // of what each declares; empty in the prelude
  std::vector<PrintedKernel> kernels;  // in the module's order
};

/// The module must have been through all the passes.
PrintedModule print(ir::Module& module, const Options& options);

}  // namespace clkc::opencl
