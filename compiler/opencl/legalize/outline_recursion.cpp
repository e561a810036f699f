#include "opencl/legalize/outline_recursion.hpp"

#include "analysis/pointees.hpp"
#include "ir/walk.hpp"

namespace clkc::opencl {

using namespace ir;

namespace {

/// A library's function that follows stored pointers in many places, as a sort does.
bool is_long_walk(Function& function) {
  constexpr int most_inlined_lookups = 64;
  if (!function.location.in_library) return false;
  int lookups = 0;
  for (const Function* each : reachable_functions({&function})) {
    if (!each->location.in_library) continue;
    for_each_node(each->body, [&](const Expr* node) {
      lookups += node->op == Op::builtin && analysis::uses_heap(*node->builtin) ? 1 : 0;
    });
  }
  return lookups > most_inlined_lookups;
}

}  // namespace

void outline_recursion(Builder& build) {
  constexpr std::size_t heaviest_inlined = 40;
  std::vector<Function*> copies = build.module.functions();
  std::erase_if(copies, [](Function* each) { return !each->is_recursive && !is_long_walk(*each); });
  for (Function* function : reachable_functions(copies)) {
    function->is_recursive |= weight_of(function->body) > heaviest_inlined;
    build.rewrite(function->body, [&](const Expr* node, bool) {
      if (node->op != Op::builtin || !analysis::uses_heap(*node->builtin)) return node;
      Builtin callee = *node->builtin;
      callee.name += "_call";
      return build.builtin(build.module.add(callee), node->type, node->operands, node->location);
    });
  }
}

}  // namespace clkc::opencl
