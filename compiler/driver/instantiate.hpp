// The one use of Clang's Sema, whose header is slow to compile.
#pragma once

#include "frontend/context.hpp"

namespace clkc::driver {

frontend::Instantiator instantiator(clang::Sema& sema);

}  // namespace clkc::driver
