// From the AST to the outputs: the front end, the passes, the printer and the host writer in turn.
#pragma once

#include "driver/job.hpp"
#include "driver/pragmas.hpp"
#include "frontend/context.hpp"
#include "stubs/preprocessing.hpp"

namespace clkc::driver {

/// Errors go to the AST's diagnostics engine.
void translate(clang::ASTContext& ast, const stubs::Preprocessing& preprocessing,
               const frontend::Instantiator& instantiate, const Pragmas& pragmas, const Job& job,
               Outcome& outcome);

}  // namespace clkc::driver
