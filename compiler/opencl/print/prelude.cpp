#include "opencl/print/prelude.hpp"

#include <sstream>

#include "opencl/embedded.hpp"

namespace clkc::opencl {
namespace {

Prelude parse() {
  Prelude parsed;
  std::istringstream text(prelude_text);
  bool in_section = false;
  for (std::string line; std::getline(text, line);) {
    if (line == "\f") in_section = false;  // the next file, which opens with a comment on itself
    if (!line.starts_with("//#")) {
      if (in_section) parsed.sections.back().text += line + "\n";
      continue;
    }
    in_section = true;
    Section& section = parsed.sections.emplace_back();
    std::istringstream names(line.substr(3));
    std::string name;
    while (names >> name && name != ":") parsed.providers[name] = parsed.sections.size() - 1;
    while (names >> name) section.needs.push_back(name);
  }
  for (Section& section : parsed.sections)
    section.text.resize(section.text.find_last_not_of('\n') + 2);
  return parsed;
}

}  // namespace

const Prelude& prelude() {
  static const Prelude parsed = parse();
  return parsed;
}

}  // namespace clkc::opencl
