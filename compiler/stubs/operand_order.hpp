// Holds g++ to the order of operands that kernels got, by edits to the user's own functions.
//
// g++ regroups a formula before it evaluates it, in more ways than can be foreseen. But it does not
// look into calls, so each operand whose turn matters goes through one that does nothing.
#pragma once

#include "frontend/lower/evaluation_order.hpp"
#include "stubs/rewriter.hpp"

namespace clkc::stubs {

/// Comes before any other edits around expressions, so that these go outside those.
void pin_operand_order(const frontend::Context& context, const frontend::EvaluationOrder& order,
                       Rewriter& rewriter);

}  // namespace clkc::stubs
