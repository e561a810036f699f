#include "passes/bind/bind_globals.hpp"

#include <unordered_map>
#include <unordered_set>

#include "ir/clone.hpp"
#include "ir/walk.hpp"

namespace clkc::passes {

using namespace ir;

namespace {

/// Where a placed launch in groups starts, in the order of OpenCL's dimensions.
std::vector<Variable*> first_ids(const Kernel& kernel) {
  std::vector<Variable*> firsts;
  for (const auto& [root, path] : kernel.roots) {
    if (kernel.grouped && path.size() > 2 && path.back().kind == Step::Kind::element)
      firsts.insert(firsts.begin(), root);
  }
  return firsts;
}

const Expr* placed_id(Builder& build, const Expr* id, const std::vector<Variable*>& firsts) {
  const Expr* axis = id->operand();
  const Expr* first = build.variable(firsts.front());
  for (std::size_t d = 1; d < firsts.size(); ++d) {
    first = build.select(build.binary(Op::equal, axis, build.literal(axis->type, d)),
                         build.variable(firsts[d]), first);
  }
  return build.cast(id->type, build.binary(Op::add, first, build.cast(first->type, id)));
}

}  // namespace

std::vector<Function*> bind_globals(Builder& build, Kernel& kernel) {
  std::unordered_set<const Variable*> roots;
  for (const auto& [root, path] : kernel.roots) roots.insert(root);
  std::unordered_map<const Function*, Function*> copies;
  std::vector<Function*> made;
  const std::vector<Variable*> firsts = first_ids(kernel);
  const auto needs_placing = [&](const Expr* node) {
    return !firsts.empty() && node->op == Op::builtin && node->builtin->name == "get_global_id";
  };
  for (Function* function : reachable_functions({kernel.item})) {
    bool is_affected = false;
    for_each_node(function->body, [&](const Expr* node) {
      Variable* variable = node->variable;
      const bool is_captured =
          variable != nullptr && variable->storage == Variable::Storage::captured;
      if (is_captured && roots.insert(variable).second)
        kernel.roots.emplace_back(variable, Path{{.kind = Step::Kind::global, .global = variable}});
      is_affected |= is_captured || needs_placing(node) || copies.contains(node->callee);
    });
    if (!is_affected) continue;
    if (function != kernel.item) {
      Function* copy = made.emplace_back(build.module.add(clone(build, *function)));
      copy->for_locals = nullptr;
      function = copies[function] = copy;
    }
    if (copies.empty() && firsts.empty()) continue;
    build.rewrite(function->body, [&](const Expr* node, bool) {
      if (needs_placing(node)) return placed_id(build, node, firsts);
      if (!copies.contains(node->callee)) return node;
      Expr redirected = *node;
      redirected.callee = copies.at(node->callee);
      return build.module.add(std::move(redirected));
    });
  }
  if (copies.empty()) return made;
  for (const Function* function : reachable_functions({kernel.item})) {
    if (!copies.contains(function)) continue;
    throw UserError({"mutable-global",
                     "a kernel cannot reach '" + function->display_name +
                         "' through a table, since it reads a global that may change",
                     "call it by name, or pass it the value", function->location});
  }
  return made;
}

}  // namespace clkc::passes
