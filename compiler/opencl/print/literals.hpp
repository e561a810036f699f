// Numbers, spelled so that they read back exactly and with their own type.
#pragma once

#include <string>

#include "ir/nodes.hpp"

namespace clkc::opencl {

/// Whether it is a whole number that can be written as a plain `int`.
bool fits_int(const ir::Expr* literal);

/// `as_int` drops the suffix of a number that fits an `int`.
std::string integer_text(const ir::Expr* literal, bool as_int);

/// Only a `constant_expression` can initialise a table.
std::string floating_text(const ir::Expr* literal, bool constant_expression);

}  // namespace clkc::opencl
