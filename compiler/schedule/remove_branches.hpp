// Turns cheap branches into choices between values, where they would keep a CPU's loop from
// vectors. Before AVX-512 no vector loads or stores only some of its bytes or shorts. And LLVM
// makes a switch of tests for several constants, which it then cannot vectorise.
#pragma once

#include <functional>

#include "ir/builder.hpp"

namespace clkc::schedule {

/// Which loads from global memory an item may make even where its source would not.
struct SureLoads {
  std::function<bool(const ir::Expr* load)> can_be_sure;
  std::function<const ir::Expr*(const ir::Expr* load)> make_sure;  // gives it in a closed form
};

/// Whether the code has such branches.
bool hinders_vectors(const ir::Block& code);

/// Says whether it removed any.
bool remove_branches(ir::Builder& build, ir::Function& flat, const SureLoads& loads);

}  // namespace clkc::schedule
