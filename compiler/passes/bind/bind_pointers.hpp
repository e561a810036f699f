// Follows a captured pointer to an object that crosses part by part, as a reference is followed.
//
// The code then names the object itself. The pointer may be null, so its value crosses as a number,
// and each use is preceded by a check that a launch can prove.
#pragma once

#include "analysis/captures.hpp"

namespace clkc::passes {

/// Rewrites the uses and the tests of such pointers. False if there were none.
bool bind_pointers(ir::Builder& build, ir::Function& function, analysis::Captures& captures);

/// The pointers that remain are moved or kept, which is an error unless MANAGED allows it.
void keep_unbound_pointers(ir::Builder& build, const ir::Kernel& kernel,
                           analysis::Captures& captures);

}  // namespace clkc::passes
