// The host device runs a library's code as it is, so it checks what the user's code hands to it.
#pragma once

#include "stubs/check_writer.hpp"

namespace clkc::stubs {

/// A string view, or a part of an Eigen matrix, is checked whole.
void check_view(CheckWriter& out, const clang::Expr* view, clang::SourceLocation site);

/// So is the range under a view of `std::ranges` that searches it.
void check_searched(CheckWriter& out, const clang::Expr* view, clang::SourceLocation site);

/// Checks the pointers and iterators that the callee is known to follow.
void check_library_call(CheckWriter& out, const clang::CallExpr* call);
void check_library_call(CheckWriter& out, const clang::CXXConstructExpr* call);

}  // namespace clkc::stubs
