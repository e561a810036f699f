#include "opencl/legalize/outline_recursion.hpp"

#include "analysis/pointees.hpp"
#include "ir/walk.hpp"

namespace clkc::opencl {

using namespace ir;

void outline_recursion(Builder& build) {
  constexpr std::size_t heaviest_inlined = 40;
  std::vector<Function*> copies = build.module.functions();
  std::erase_if(copies, [](const Function* each) { return !each->is_recursive; });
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
