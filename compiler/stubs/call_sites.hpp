// Gives calls of standard algorithms that share their kernels their own lines for messages.
#pragma once

#include "stubs/rewriter.hpp"

namespace clkc::stubs {

/// Gives whether anything was inserted, which then needs clk/stdpar/call_site.hpp.
bool mark_call_sites(const frontend::Context& context, llvm::ArrayRef<const clang::CallExpr*> calls,
                     Rewriter& rewriter);

}  // namespace clkc::stubs
