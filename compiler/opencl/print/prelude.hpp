// The device helpers of prelude/*.cl. A program gets only the sections that it names.
//
// A section starts at a line `//# provided names : needed names`.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace clkc::opencl {

struct Section {
  std::string text;
  std::vector<std::string> needs;
};

struct Prelude {
  std::vector<Section> sections;
  std::map<std::string, std::size_t, std::less<>> providers;
};

const Prelude& prelude();

}  // namespace clkc::opencl
