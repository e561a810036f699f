// Turns the host compiler's command line into one for Clang.
#pragma once

#include <string>
#include <vector>

namespace clkc::driver {

using Words = std::vector<std::string>;

struct Flags {
  Words for_clang;
  bool contract = true;
  bool strict_aliasing = true;
  bool fast_math = false;
  bool debug_info = false;
};

/// Keeps only the flags that change what the source means, since many of GCC's are errors to Clang.
/// `compiler`, if not empty, is asked where its standard library is.
Flags translate_flags(const Words& host_flags, const std::string& compiler);

}  // namespace clkc::driver
