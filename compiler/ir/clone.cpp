#include "ir/clone.hpp"

#include <unordered_map>

#include "ir/walk.hpp"

namespace clkc::ir {

Function clone(Builder& build, const Function& function,
               const std::function<Location(Location)>& relocate) {
  Function copy = function;
  std::unordered_map<const Variable*, Variable*> fresh;
  const auto renew = [&](Variable*& variable) {
    Variable* old = variable;
    fresh[old] = variable = build.module.add(Variable(*old));
  };
  for (Variable*& parameter : copy.parameters) renew(parameter);
  for_each_statement(copy.body, [&](Stmt& statement) {
    if (statement.is(Stmt::Kind::declare)) renew(statement.variable);
    if (relocate) statement.location = relocate(statement.location);
  });
  build.rewrite(copy.body, [&](const Expr* node, bool) {
    const auto found = fresh.find(node->variable);
    const bool moves = relocate && node->location.token != 0;
    if (found == fresh.end() && !moves) return node;
    if (!moves && node->op == Op::variable) return build.module.name(found->second, node->type);
    Expr changed = *node;
    if (found != fresh.end()) changed.variable = found->second;
    if (moves) changed.location = relocate(node->location);
    return build.module.add(std::move(changed));
  });
  return copy;
}

Block clone(Builder& build, const Block& block) {
  return clone(build, Function{.body = block}).body;
}

}  // namespace clkc::ir
