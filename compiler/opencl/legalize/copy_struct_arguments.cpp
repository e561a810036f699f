#include "opencl/legalize/copy_struct_arguments.hpp"

#include "analysis/usage.hpp"
#include "ir/walk.hpp"

namespace clkc::opencl {

using namespace analysis;
using namespace ir;

namespace {

/// Whether a callee could reach the private struct that the argument is read from.
bool may_be_reached(const Expr* argument, const Usage& usage) {
  if (!argument->type->is_record() || argument->type->is_empty) return false;
  if (argument->op == Op::select)
    return may_be_reached(argument->operand(1), usage) ||
           may_be_reached(argument->operand(2), usage);
  const Expr* root = root_of(argument);
  if (root->op == Op::deref) return root->operand()->type->space == Space::private_;
  return root->op == Op::variable && root->variable->is_automatic() &&
         usage.is_memory(root->variable);
}

}  // namespace

void copy_struct_arguments(Builder& build) {
  for (Function* function : build.module.functions()) {
    const Usage usage(function->body);
    for_each_block(function->body, [&](Block& block) {
      Block out;
      for (Stmt& statement : block) {
        const Expr* call = statement.value;
        if (call != nullptr && call->op == Op::call && call->callee->effects.writes_memory) {
          std::vector<const Expr*> arguments = call->operands;
          for (std::size_t i = 0; i < arguments.size(); ++i) {
            if (!may_be_reached(arguments[i], usage)) continue;
            Variable* copy = build.module.add(
                Variable{.name = call->callee->parameters[i]->name, .type = arguments[i]->type});
            out.push_back(declare(copy, arguments[i], statement.location));
            arguments[i] = build.variable(copy);
          }
          statement.value = build.with_operands(call, std::move(arguments));
        }
        out.push_back(std::move(statement));
      }
      block = std::move(out);
    });
  }
}

}  // namespace clkc::opencl
