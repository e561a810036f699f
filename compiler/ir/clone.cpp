#include "ir/clone.hpp"

#include <unordered_map>

#include "ir/walk.hpp"

namespace clkc::ir {

Function clone(Builder& build, const Function& function) {
  Function copy = function;
  std::unordered_map<const Variable*, Variable*> fresh;
  const auto renew = [&](Variable*& variable) {
    Variable* old = variable;
    fresh[old] = variable = build.module.add(Variable(*old));
  };
  for (Variable*& parameter : copy.parameters) renew(parameter);
  for_each_statement(copy.body, [&](Stmt& statement) {
    if (statement.is(Stmt::Kind::declare)) renew(statement.variable);
  });
  build.rewrite(copy.body, [&](const Expr* node, bool) {
    const auto found = fresh.find(node->variable);
    if (found == fresh.end()) return node;
    Expr renamed = *node;
    renamed.variable = found->second;
    return build.module.add(std::move(renamed));
  });
  return copy;
}

Block clone(Builder& build, const Block& block) {
  return clone(build, Function{.body = block}).body;
}

}  // namespace clkc::ir
