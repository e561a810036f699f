// What clkc was asked to do.
#pragma once

#include <variant>

#include "driver/job.hpp"

namespace clkc::driver {

struct CommandLine {
  std::string source;
  std::string output;
  std::string opencl_output;
  std::string depfile;
  std::string build_folder;
  std::string compiler;
  Inspection inspection;
  bool unchecked = false;
  bool stdpar = false;
  bool managed = false;
  bool is_launcher = false;
  Words after_dashes;
};

/// Gives an exit status instead if that is all there is to do: 0 after --help, 2 for a mistake.
std::variant<CommandLine, int> parse_command_line(int count, const char* const* words);

}  // namespace clkc::driver
