// The files that clkc writes.
#pragma once

#include <string>
#include <vector>

namespace clkc::driver {

/// Writes all of the text or nothing. "-" is standard output.
void write_file(const std::string& path, const std::string& text);

/// A rule for Make or Ninja.
std::string dependency_rule(const std::string& target,
                            const std::vector<std::string>& dependencies);

/// Adds to the rule that a compiler has written.
void add_dependencies(const std::string& depfile, const std::vector<std::string>& dependencies);

/// clkc's own executable.
std::string own_path();

}  // namespace clkc::driver
