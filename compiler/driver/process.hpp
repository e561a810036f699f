// Runs other programs, without a shell.
#pragma once

#include <string>
#include <vector>

namespace clkc::driver {

/// Gives the exit status. Throws if the program cannot be started.
int run(const std::vector<std::string>& command);

std::string output_of(const std::vector<std::string>& command);

}  // namespace clkc::driver
