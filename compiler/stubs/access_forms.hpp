// Tells apart the ways in which source code reaches an element.
#pragma once

#include <string>

#include "frontend/context.hpp"

namespace clkc::stubs {

/// Without parentheses and what the compiler added.
const clang::Expr* as_written(const clang::Expr* node);

/// As `frontend::plain_name` gives it; empty for what is no class.
std::string class_name(clang::QualType type);

bool is_container(clang::QualType type);
bool is_array(clang::QualType type);
bool is_iterator(clang::QualType type);

const clang::CXXOperatorCallExpr* as_operator(const clang::Expr* node,
                                              clang::OverloadedOperatorKind kind);

/// The pointer or iterator of `*p`, `p[k]`, `k[p]` or `p->member`; else null.
const clang::Expr* followed_by(const clang::Expr* node);

/// What is left after taking off each `.member`.
const clang::Expr* object_around(const clang::Expr* part);

/// Whether it may claim more elements than there are, and lets iterators outlive it.
/// One of the `..._view` classes of `std::ranges`.
bool is_adaptor(clang::QualType type);
bool is_view(clang::QualType type);

}  // namespace clkc::stubs
