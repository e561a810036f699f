#include "passes/checks/check_alignment.hpp"

#include "ir/walk.hpp"

namespace clkc::passes {

using namespace ir;

namespace {

bool is_misaligned(const Expr* place) {
  const std::uint64_t needed = place->type->align;
  for (; place->is_part(); place = place->operand()) {
    if (place->operand()->type->align < needed ||
        (place->op == Op::member && place->field->offset % needed != 0))
      return true;
  }
  return false;
}

void check(const Expr* node, Location location) {
  if (node == nullptr) return;
  const bool reads_bytes = node->op == Op::byte_offset && node->type->element->align == 1 &&
                           node->operand()->op == Op::address;
  if (reads_bytes) return check(node->operand()->operand(), location);
  if (node->op == Op::address && is_misaligned(node->operand())) {
    throw UserError({"misaligned",
                     "a kernel cannot point or refer to a misaligned member of a packed struct",
                     "copy the member to a local variable first", location});
  }
  for (const Expr* operand : node->operands) check(operand, location);
}

}  // namespace

void check_alignment(const Kernel& kernel) {
  for (const Function* function : reachable_functions({kernel.item})) {
    for_each_statement(function->body, [](const Stmt& statement) {
      check(statement.value, statement.location);
      check(statement.target, statement.location);
    });
  }
}

}  // namespace clkc::passes
