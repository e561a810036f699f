// Makes a failed assert or a noreturn call end only its work-item on the host device, as it does
// on others. Outside kernels both do what they always did.
#pragma once

#include <string>

#include "stubs/rewriter.hpp"

namespace clkc::stubs {

/// For the top of the file. It sends every `assert`, and libstdc++'s own, through the runtime. A
/// header that was forced in may have declared the latter already.
inline constexpr const char* assert_redirection =
    R"(#pragma redefine_extname __assert_fail clk_assert_fail
#ifndef _GLIBCXX_CXX_CONFIG_H
#define __glibcxx_assert_fail clk_library_assert_fail
#endif
)";

/// Puts the runtime ahead of each other noreturn call that a kernel reaches in the user's code.
void intercept_noreturn_calls(const frontend::Context& context, Rewriter& rewriter);

/// "file:line", as a string literal.
std::string quoted_place(const frontend::Context& context, ir::Location location);

}  // namespace clkc::stubs
