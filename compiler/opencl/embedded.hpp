// Text that the build puts into clkc.
#pragma once

namespace clkc::opencl {

extern const char prelude_text[];         // the files of prelude/, joined
extern const char reserved_names_text[];  // one a line, from reserved_names.cmake

}  // namespace clkc::opencl
