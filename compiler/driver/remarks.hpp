// The remarks that are read off a kernel, and that no pass makes as it works.
#pragma once

#include "ir/remarks.hpp"

namespace clkc::driver {

/// After `prove_bounds`.
void remark_on_checks(const ir::Kernel& kernel, ir::Remarks& remarks);

/// On what the runtime is told. After all passes.
void remark_on_launch(const ir::Kernel& kernel, ir::Remarks& remarks);

}  // namespace clkc::driver
