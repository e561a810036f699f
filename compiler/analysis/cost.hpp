// Estimates of what code costs. No result depends on them.
#pragma once

#include <cstddef>

#include "ir/kernel.hpp"

namespace clkc::analysis {

/// Roughly in instructions, and exact only up to `highest_exact_cost`.
std::size_t cost_of(const ir::Block& block);
std::size_t cost_of(const ir::Expr* value);
constexpr std::size_t highest_exact_cost = 150;

/// Whether a CPU's driver can make a vector of this call of a built-in.
bool has_vector_form(const ir::Builtin& builtin);

/// Whether it is short and free of loops, and so waits for memory more than it computes.
bool is_light(ir::Function& code);

}  // namespace clkc::analysis
