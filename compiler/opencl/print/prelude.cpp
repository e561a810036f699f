#include "opencl/print/prelude.hpp"

#include <clk/detail/launch_layout.hpp>
#include <sstream>

#include "opencl/embedded.hpp"

namespace clkc::opencl {
namespace {

constexpr std::string_view members_mark = "  // The members of detail/launch_layout.hpp.\n";

std::string launch_members() {
  using clk::detail::opencl::launch_member;
  constexpr std::array lengths = {"", "[CLK_RANGES]", "[CLK_RANK]", "[4]"};
  std::string text;
  for (const launch_member& member : clk::detail::opencl::launch_members) {
    const std::string line = std::string(member.is_count ? "  CLK_COUNT " : "  ulong ") +
                             member.name + lengths.at(static_cast<int>(member.elements)) +
                             ";  // " + member.meaning + "\n";
    const bool is_optional = member.elements == launch_member::length::own_element;
    text += is_optional ? "#ifdef CLK_STREAM\n" + line + "#endif\n" : line;
  }
  return text;
}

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
  std::string& launch = parsed.sections[parsed.providers.at("clk_launch")].text;
  launch.replace(launch.find(members_mark), members_mark.size(), launch_members());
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
