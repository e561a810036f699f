// Sees through the lambdas that a kernel makes, where they refer to an object that it captured.
//
// Such a lambda holds the object's address, so all of the object would have to cross. If a
// reference member leads to the same captured object wherever it is set, the code that follows it
// can name that object instead.
#pragma once

#include <functional>

#include "analysis/captures.hpp"
#include "ir/builder.hpp"

namespace clkc::passes {

/// Copies the functions that use such members, since other kernels may share them, and calls
/// `rebind` on each changed one, callees first. False if there were none.
bool bind_references(ir::Builder& build, ir::Kernel& kernel, const analysis::Captures& captures,
                     const std::function<void(ir::Function&)>& rebind);

}  // namespace clkc::passes
