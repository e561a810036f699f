// Spelling data as source text, for OpenCL C and for C++.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clkc::opencl {

/// A string literal in plain ASCII that gives back exactly these bytes.
std::string quoted(std::string_view bytes);

/// Text that is safe after `//`: it cannot end the comment or continue it onto the next line.
std::string commented(std::string_view text);

std::string joined(const std::vector<std::string>& parts, std::string_view separator = ", ");

/// One statement at `indent`, broken to fit the page at its outermost commas and operators.
std::string wrapped(std::string_view line, std::size_t indent);

}  // namespace clkc::opencl
