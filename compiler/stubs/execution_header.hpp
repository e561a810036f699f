// Lets a generated file find STDPAR's <execution> without that header's folder on its include path.
#pragma once

#include "stubs/rewriter.hpp"

namespace clkc::stubs {

/// Includes it by its other name, as close before the first `#include <execution>` as can be
/// edited.
void include_execution_header(const frontend::Context& context, const Preprocessing& preprocessing,
                              Rewriter& rewriter);

}  // namespace clkc::stubs
