// For `check_pointers`: the check that one of the host's pointers is inside the allocation that it
// came from. That is the one which holds its *origin*, the pointer before any arithmetic.
#pragma once

#include <map>

#include "ir/builder.hpp"

namespace clkc::passes {

/// For pointer variables, others that keep their origins.
using Origins = std::map<const ir::Variable*, ir::Variable*>;

/// It has no checks in it.
const ir::Expr* origin_of(ir::Builder& build, const ir::Expr* pointer, const Origins& origins);

/// Whether nothing changes the variable but arithmetic on its own value.
bool is_only_stepped(const ir::Function& function, const ir::Variable* variable);

/// The same pointer, behind a check unless it was checked when a reference was bound to it.
const ir::Expr* checked_host_pointer(ir::Builder& build, const ir::Expr* pointer,
                                     const Origins& origins, ir::Location location);

}  // namespace clkc::passes
