#include "opencl/legalize/keep_private.hpp"

#include "analysis/usage.hpp"
#include "ir/walk.hpp"

namespace clkc::opencl {

using namespace analysis;
using namespace ir;

namespace {

void mark_addressed_variables(Builder& build, Function& function) {
  const Usage usage(function.body);
  const auto mark = [&](Variable* variable, Block& out) {
    if (variable == nullptr || variable->space != Space::private_ ||
        variable->type->is_in_prelude || variable->type->is_empty ||
        usage.of(variable).addresses == 0)
      return;
    out.push_back({.value = build.builtin("CLK_OWN", build.types.void_type(),
                                          {build.address(build.variable(variable))})});
  };
  for_each_block(function.body, [&](Block& block) {
    Block out;
    if (&block == &function.body) {
      for (Variable* parameter : function.parameters) mark(parameter, out);
    }
    for (Stmt& statement : block) mark(out.emplace_back(std::move(statement)).variable, out);
    block = std::move(out);
  });
}

}  // namespace

void keep_private(Builder& build) {
  std::vector<Function*> with_barriers;
  for (const Kernel& kernel : build.module.kernels) {
    for (Function* top : kernel.top_functions()) {
      if (!effects_of(top->body).synchronises) continue;
      with_barriers.push_back(top);
      if (top == kernel.entry) continue;
      top->body.insert(top->body.begin(),
                       {.value = build.builtin("CLK_DIVERGE", build.types.void_type(), {})});
    }
  }
  for (Function* function : reachable_functions(with_barriers))
    mark_addressed_variables(build, *function);
}

}  // namespace clkc::opencl
