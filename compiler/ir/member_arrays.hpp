// Arrays that are members of the user's structs, which have bounds of their own.
#pragma once

#include "ir/module.hpp"

namespace clkc::ir {

/// Whether no library's class lies between the variable or pointer and the array.
bool is_users_array(const Expr* place);

/// The outermost of the arrays that are directly around the place, or else the place.
const Expr* outermost_array(const Expr* place);

/// The member that the place is an element of; null if none.
const Expr* member_array_of(const Expr* element);

/// What stands in a `Reach` for that member, in whichever object. It has the member's name and
/// type.
const Variable* member_extent(Module& module, const Expr* member);
bool is_member_extent(const Variable& extent);

}  // namespace clkc::ir
