// Program slicing: the part of some code that decides whether it fails.
#pragma once

#include "ir/nodes.hpp"

namespace clkc::schedule {

/// Each check must be a statement of its own, and nothing may store to a variable but by its name.
/// The result stores nothing in memory.
ir::Block slice_of_failures(const ir::Block& code);

}  // namespace clkc::schedule
