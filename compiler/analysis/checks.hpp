// The bounds checks in an expression, and when each is made.
#pragma once

#include <functional>

#include "ir/builder.hpp"

namespace clkc::analysis {

/// In the order of evaluation. The check is made if `guard` holds. Neither has checks inside.
void for_each_check(ir::Builder& build, const ir::Expr* value,
                    const std::function<void(const ir::Expr* guard, const ir::Expr* check)>& visit);

const ir::Expr* unchecked(ir::Builder& build, const ir::Expr* value);

}  // namespace clkc::analysis
