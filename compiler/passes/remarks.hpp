// What `--remarks` tells users about their kernels: the schedules, and the checks that stay.
#pragma once

#include <string>
#include <vector>

#include "ir/kernel.hpp"

namespace clkc::passes {

struct Remarks {
  std::vector<ir::Diagnostic> all;

  /// It stands at the kernel if `where` is in a library. The query library's kernels get none.
  void add(const ir::Kernel& kernel, const char* topic, ir::Location where, std::string text);
};

/// After `prove_bounds`.
void remark_on_checks(const ir::Kernel& kernel, Remarks& remarks);

/// On what the runtime is told. After all passes.
void remark_on_launch(const ir::Kernel& kernel, Remarks& remarks);

}  // namespace clkc::passes
