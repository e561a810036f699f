#include "opencl/legalize/keep_private.hpp"

#include "analysis/loops.hpp"
#include "analysis/usage.hpp"
#include "ir/walk.hpp"

namespace clkc::opencl {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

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

/// A single loop right after a barrier is reached by all items, and PoCL may make vectors of them.
void mark_divergent_loops(Block& block) {
  bool follows_barrier = false;
  for (Stmt& each : block) {
    const bool synchronises = effects_of({each}).synchronises;
    each.may_diverge = is_long_loop(each) && !synchronises &&
                       (!follows_barrier || any_statement(each.body, is_long_loop));
    if (!each.may_diverge) {
      for (Block* part : {&each.head, &each.body, &each.other}) mark_divergent_loops(*part);
    }
    const bool is_simple =
        each.is(Kind::declare) || each.is(Kind::assign) || each.is(Kind::evaluate);
    follows_barrier = is_simple && (follows_barrier || synchronises);
  }
}

}  // namespace

void keep_private(Builder& build) {
  std::vector<Function*> with_barriers;
  std::vector<Function*> with_own_barriers;  // a schedule's are for GPUs
  for (const Kernel& kernel : build.module.kernels) {
    for (Function* top : kernel.top_functions()) {
      if (!effects_of(top->body).synchronises) continue;
      with_barriers.push_back(top);
      if (kernel.grouped) with_own_barriers.push_back(top);
    }
  }
  for (Function* function : reachable_functions(with_barriers))
    mark_addressed_variables(build, *function);
  for (Function* function : reachable_functions(with_own_barriers))
    mark_divergent_loops(function->body);
}

}  // namespace clkc::opencl
