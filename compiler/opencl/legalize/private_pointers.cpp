#include "opencl/legalize/private_pointers.hpp"

#include <algorithm>

#include "ir/walk.hpp"

namespace clkc::opencl {

using namespace ir;

namespace {

bool is_private_pointer(const Expr* value) {
  return value != nullptr && value->type->is_pointer() && value->type->space == Space::private_;
}

bool is_chosen(const Expr* node) {
  if (node->op == Op::builtin && node->builtin->name == "clk_from_private") return true;
  const bool is_derived = node->op == Op::variable || node->op == Op::address ||
                          node->op == Op::pointer_add || node->op == Op::byte_offset;
  return is_private_pointer(node) && !is_derived && !node->is_literal();
}

/// Stepping a pointer keeps it in its variable.
bool redirects(const Stmt& statement) {
  return is_private_pointer(statement.target) &&
         (statement.value->op != Op::pointer_add ||
          !same(statement.value->operand(), statement.target));
}

}  // namespace

void find_chosen_private_pointers(Module& module) {
  for (Kernel& kernel : module.kernels) {
    kernel.chooses_private_pointers =
        std::ranges::any_of(reachable_functions({kernel.item}), [](const Function* function) {
          return any_node(function->body, is_chosen) || any_statement(function->body, redirects);
        });
  }
}

}  // namespace clkc::opencl
