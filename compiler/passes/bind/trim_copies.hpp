// Copies only the members of a struct that are used, where the kernel stores to one of the others.
//
// `narrow_parameters` makes a copy of a `const&`. Its unused members may be just what another
// work-item is writing, and reading them would be a data race that the source does not have.
#pragma once

#include "ir/builder.hpp"

namespace clkc::passes {

void trim_copies(ir::Builder& build, const ir::Kernel& kernel);

}  // namespace clkc::passes
