// Runs other programs, without a shell.
#pragma once

#include <string>
#include <vector>

namespace clkc::driver {

/// Gives the exit status. Throws if the program cannot be started.
int run(const std::vector<std::string>& command);

struct Output {
  int status;
  std::string text;
  std::string errors;
};

/// Runs the command in the "C" locale, with `input` as its standard input.
Output output_of(const std::vector<std::string>& command, const std::string& input);

}  // namespace clkc::driver
