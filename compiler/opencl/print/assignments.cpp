// Stores, in the shortest form that C has for them.
#include "ir/walk.hpp"
#include "opencl/print/expressions.hpp"

namespace clkc::opencl {

using namespace ir;

/// Empty if the store is not of the form `target = target op operand`.
std::string ExpressionPrinter::compound_assignment(const Expr* target, const Expr* stored) {
  const Expr* operation = stored->op == Op::cast ? stored->operand() : stored;
  const bool moves_pointer = operation->op == Op::pointer_add;
  if (!moves_pointer && (!operation->is_binary() || operation->op >= Op::equal)) return {};
  const Expr* old = operation->operand(0);
  if (!same(old->op == Op::cast ? old->operand() : old, target) || target->type->is_bool())
    return {};
  Operand amount = as_count(operation->operand(1));
  if (moves_pointer) declarations_.spell(target->type->element);
  if (!moves_pointer) {
    const bool shifts = precedence_of(operation->op) == shift;
    if (!shifts) amount = peeled(operation->operand(1));
    if (!shifts && common_type(target->type, amount.type) != operation->type)
      amount = as_written(operation->operand(1));
    if (common_type(target->type, shifts ? target->type : amount.type) != operation->type)
      return {};
  }
  const Text place = storage(target);
  const bool adds = moves_pointer || operation->op == Op::add;
  if ((adds || operation->op == Op::subtract) && amount.node->is_literal(1) &&
      amount.node->text.empty() && !operation->type->is_floating()) {
    return (adds ? "++" : "--") + at_least(prefix, place);
  }
  if (moves_pointer && amount.node->is_literal(~std::uint64_t{0}))
    return "--" + at_least(prefix, place);
  return place.text + " " + operator_spelling(operation->op) + "= " + print(amount).text;
}

std::string ExpressionPrinter::assignment(const Expr* target, const Expr* stored) {
  if (is_slot(target))
    return at_least(postfix, storage(target)) + "." + slot_member(stored) + " = " +
           slot_value(stored);
  if (std::string compound = compound_assignment(target, stored); !compound.empty())
    return compound;
  const std::string place = storage(target).text;
  return place + " = " + converted(stored);
}

}  // namespace clkc::opencl
