// The files of support/, which the build puts into clkc.
#pragma once

namespace clkc::frontend {

extern const char support_text[];
extern const char wide_text[];
extern const char math_text[];
extern const char twins_text[];

}  // namespace clkc::frontend
