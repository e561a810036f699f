// What `--remarks` tells users about their kernels: the schedules, and the checks that stay.
#pragma once

#include <string>
#include <vector>

#include "ir/kernel.hpp"

namespace clkc::ir {

struct Remarks {
  std::vector<Diagnostic> all;

  /// It stands at the kernel if `where` is in a library. The query library's kernels get none.
  void add(const Kernel& kernel, const char* topic, Location where, std::string text);
};

}  // namespace clkc::ir
