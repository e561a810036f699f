// Reads the host compiler's command line. Of flags that contradict each other, the last wins.
#pragma once

#include <string>
#include <vector>

namespace clkc::driver {

using Words = std::vector<std::string>;

struct Flags {
  Words for_clang;  // only those that change what the source means: many of GCC's are errors to it
  Words for_host;   // those that may change the host compiler's macros, target or headers
  Words refused;    // those that change the meaning in a way that kernels cannot follow
  bool contract = true;
  bool strict_aliasing = true;
  bool wraps = false;  // whether signed overflow is defined
  bool debug_info = false;
};

Words with_response_files(const Words& words);

/// Words that are no flags, such as the compiler and its files, are skipped.
Flags read_flags(const Words& host_flags);

/// The compiler of a whole command, which may begin with launchers such as ccache.
std::string compiler_of(const Words& command);

}  // namespace clkc::driver
