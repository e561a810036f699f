// For `check_pointers`: the check that one pointer is inside one of its extents.
#pragma once

#include <vector>

#include "ir/builder.hpp"

namespace clkc::passes {

struct Elements {
  const ir::Expr* first;  // a pointer to a range's first element, or to a whole variable
  const ir::Expr* count;  // null for a variable
};

/// The same pointer, behind a check. `is_whole_step` says that it has moved only by elements.
const ir::Expr* checked_pointer(ir::Builder& build, const ir::Expr* pointer,
                                const std::vector<Elements>& extents, bool is_whole_step,
                                ir::Location location);

}  // namespace clkc::passes
