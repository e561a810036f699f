// The IR as text, for `--dump-ir` and for tests.
#pragma once

#include <string>

#include "ir/module.hpp"

namespace clkc::ir {

std::string dump(const Type* type);
std::string dump(const Expr* expression);
std::string dump(const Function& function);
std::string dump(const Module& module);

}  // namespace clkc::ir
