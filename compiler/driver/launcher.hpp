// clkc as CMake's CXX_COMPILER_LAUNCHER. It sees the exact flags of each compilation, and the build
// system still believes that it compiles the user's own file.
#pragma once

#include "driver/flags.hpp"

namespace clkc::driver {

/// Runs `command` with its source replaced by the generated one, and gives the exit status. The
/// command may begin with other launchers, before `compiler`.
int launch_compiler(Words command, const std::string& compiler);

}  // namespace clkc::driver
