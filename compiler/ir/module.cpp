#include "ir/module.hpp"

#include <algorithm>

#include "ir/walk.hpp"

namespace clkc::ir {

const Expr* Module::add(Expr expression) {
  constexpr std::uint32_t heaviest = 1U << 30;
  expression.weight = 1;
  expression.depth = 1;
  for (const Expr* operand : expression.operands) {
    expression.weight = std::min(expression.weight + operand->weight, heaviest);
    expression.depth = std::clamp<int>(operand->depth + 1, expression.depth, UINT16_MAX);
  }
  return &expressions_.emplace_back(std::move(expression));
}

const Expr* Module::literal(const Type* type, std::uint64_t bits) {
  const Expr*& known = literals_[{type, bits}];
  if (known == nullptr) known = add(Expr{.type = type, .bits = bits});
  return known;
}

const Expr* Module::name(Variable* variable, const Type* type) {
  const Expr*& known = variable->last_name;
  if (known == nullptr || known->variable != variable || known->type != type)
    known = add(Expr{.op = Op::variable, .type = type, .variable = variable});
  return known;
}

std::vector<Function*> Module::functions() const {
  std::vector<Function*> roots;
  for (const Kernel& kernel : kernels)
    std::ranges::copy(kernel.top_functions(), std::back_inserter(roots));
  return reachable_functions(roots);
}

}  // namespace clkc::ir
