// Finds the kernels of a source file and lowers each.
#pragma once

#include <vector>

#include "frontend/lower/program.hpp"

namespace clkc::frontend {

class AlgorithmCalls;

/// What the host code knows a kernel by: a function object's type, or a named function.
struct KernelSource {
  ir::Kernel* kernel = nullptr;
  std::vector<clang::TemplateArgument> key = {};  // the arguments of `kernel_key`
  const clang::FunctionDecl* function = nullptr;
  int leading =
      0;  // how many of the function's parameters the launch fills; negative if it is placed
};

/// Adds the kernels to the module. One that is refused adds to `errors` instead.
std::vector<KernelSource> lower_kernels(Program& program, const AlgorithmCalls& algorithms,
                                        std::vector<ir::Diagnostic>& errors);

}  // namespace clkc::frontend
