#include "analysis/checks.hpp"

#include "ir/walk.hpp"

namespace clkc::analysis {

using namespace ir;

namespace {

void visit_checks(Builder& build, const Expr* node, const Expr* guard,
                  const std::function<void(const Expr*, const Expr*)>& visit) {
  const auto is_check = [](const Expr* each) { return each->op == Op::bounded; };
  for (std::size_t i = 0; i < node->operands.size(); ++i) {
    const Expr* inner = guard;
    if (node->is_conditional() && i > 0 && any_node(node->operand(i), is_check)) {
      const Expr* test = unchecked(build, node->operand(0));
      if (i == 2 || node->op == Op::logical_or) test = build.unary(Op::logical_not, test);
      inner = build.binary(Op::logical_and, guard, test);
    }
    visit_checks(build, node->operand(i), inner, visit);
  }
  if (!is_check(node)) return;
  std::vector<const Expr*> operands = node->operands;
  for (const Expr*& operand : operands) operand = unchecked(build, operand);
  visit(guard, build.with_operands(node, std::move(operands)));
}

}  // namespace

void for_each_check(Builder& build, const Expr* value,
                    const std::function<void(const Expr*, const Expr*)>& visit) {
  if (value != nullptr) visit_checks(build, value, build.boolean(true), visit);
}

const Expr* unchecked(Builder& build, const Expr* value) {
  return build.rewrite(value, true, without_check);
}

}  // namespace clkc::analysis
