// Shows a diagnostic in Clang's style, at the user's own line.
#pragma once

#include "frontend/clang.hpp"
#include "ir/error.hpp"

namespace clkc::driver {

/// The message goes to the innermost place that is not in a library. Notes give the advice, and the
/// calls from the kernel to there.
void report(clang::DiagnosticsEngine& engine, const ir::Diagnostic& diagnostic, bool is_error);

/// A warning that a call of a standard algorithm runs on the host.
ir::Diagnostic host_call_warning(const ir::InlinedCall& call, const ir::Diagnostic& reason);

/// In the order of the source, and each only once.
void report_remarks(clang::ASTContext& ast, std::vector<ir::Diagnostic> remarks);

}  // namespace clkc::driver
