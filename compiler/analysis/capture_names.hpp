// What captured objects are called, in OpenCL C and in messages.
#pragma once

#include <string>

#include "ir/kernel.hpp"

namespace clkc::analysis {

/// Ends the name of a pointer that crosses as a number.
inline constexpr const char* address_suffix = "_address";

/// Ends advice about a pointer.
inline constexpr const char* or_managed = "; or let kernels follow any pointer, with MANAGED";

/// Whether the field is named as a base class is.
bool is_base(const ir::Field& field);

/// An identifier for a captured place.
std::string name_of(const ir::Expr* place);

/// The place as the user would write it, which stops at a library's private members.
std::string spelling_of(const ir::Kernel& kernel, const ir::Expr* place);

/// For the pointer at the end of `path`: what a kernel cannot do, and on a second line the cure.
std::string pointer_misuse(const ir::Path& path, const std::string& spelling,
                           const ir::Type* pointee);

}  // namespace clkc::analysis
