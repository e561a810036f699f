#include "ir/member_arrays.hpp"

namespace clkc::ir {

bool is_users_array(const Expr* place) {
  for (; place->is_part(); place = place->operand()) {
    const Type* whole = place->operand()->type;
    if (whole->in_library && !is_plain_array(whole)) return false;
  }
  return true;
}

const Expr* outermost_array(const Expr* place) {
  while (place->op == Op::index ||
         (place->op == Op::member && is_plain_array(place->operand()->type)))
    place = place->operand();
  return place;
}

const Expr* member_array_of(const Expr* element) {
  const Expr* whole = outermost_array(element);
  // One of a single element may stand for the rest of an allocation.
  const bool is_member = element->op == Op::index && whole->op == Op::member &&
                         element->type->size > 0 && whole->type->size > element->type->size &&
                         !whole->operand()->type->is_closure && is_users_array(whole);
  return is_member ? whole : nullptr;
}

const Variable* member_extent(Module& module, const Expr* member) {
  return module.add(
      Variable{.name = member->field->name, .type = member->type, .is_reference = true});
}

bool is_member_extent(const Variable& extent) {
  return extent.is_reference && !extent.type->is_pointer();
}

}  // namespace clkc::ir
