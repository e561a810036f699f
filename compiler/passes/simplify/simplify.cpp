#include "passes/simplify/simplify.hpp"

#include <unordered_set>

#include "ir/walk.hpp"
#include "passes/simplify/canonicalise_loops.hpp"
#include "passes/simplify/fold_loads.hpp"
#include "passes/simplify/forward_temporaries.hpp"
#include "passes/simplify/inline_calls.hpp"
#include "passes/simplify/merge_stores.hpp"
#include "passes/simplify/narrow_parameters.hpp"
#include "passes/simplify/narrow_updates.hpp"
#include "passes/simplify/remove_dead_code.hpp"
#include "passes/simplify/rotate_loops.hpp"
#include "passes/simplify/split_variables.hpp"
#include "passes/simplify/tidy_control_flow.hpp"
#include "passes/simplify/unwrap_variables.hpp"

namespace clkc::passes {

using namespace ir;

namespace {

/// Each round is linear, and few functions need more than four.
constexpr int most_rounds = 12;

void tidy(Builder& build, Function& function, Calls calls) {
  for (int round = 0; round < most_rounds; ++round) {
    bool changed = calls == Calls::stay && inline_calls(build, function);
    changed |= merge_stores(build, function);
    changed |= unwrap_variables(build, function);
    changed |= forward_temporaries(build, function, calls);
    changed |= fold_loads(build, function);
    changed |= tidy_control_flow(build, function);
    changed |= split_variables(build, function);
    changed |= rotate_loops(build, function);
    changed |= canonicalise_loops(build, function);
    changed |= remove_dead_code(function);
    if (!changed) break;
  }
  function.effects = effects_of(function.body);
}

/// `glm::dot` only calls `compute_dot::call`, which stays when it is inlined. That gets the better
/// name.
void hand_down_name(const Function& wrapper) {
  const Expr* call =
      !wrapper.body.empty() && wrapper.body.size() <= 2 ? wrapper.body.front().value : nullptr;
  if (call == nullptr || call->op != Op::call || !wrapper.location.in_library ||
      wrapper.owner != nullptr)
    return;
  Function& callee = *call->callee;
  const bool only_calls =
      wrapper.body.size() == 1 ||
      (wrapper.body.back().value != nullptr && wrapper.body.back().value->op == Op::variable);
  if (!only_calls || !callee.location.in_library || callee.owner == nullptr ||
      !callee.owner->is_empty)
    return;
  callee.name = wrapper.name;
  callee.owner = nullptr;
}

}  // namespace

void simplify(Builder& build, Function& function) {
  function.simplified = true;
  for_each_node(function.body, [&](const Expr* node) {
    std::vector<Function*> callees = {node->callee};
    if (node->variable != nullptr && node->variable->type->holds_pointers) {
      for_each_node(node->variable->initializer,
                    [&](const Expr* entry) { callees.push_back(entry->callee); });
    }
    for (Function* callee : callees) {
      if (callee == nullptr || callee->simplified) continue;
      simplify(build, *callee);
      if (narrow_update(build, *callee)) continue;
      if (Function* narrowed = narrow_parameters(build, *callee)) simplify(build, *narrowed);
    }
  });
  tidy(build, function, Calls::stay);
  hand_down_name(function);
}

void nest_calls(Builder& build) {
  std::unordered_set<const Function*> entries;
  for (const Kernel& kernel : build.module.kernels) entries.insert(kernel.entry);
  for (Function* function : build.module.functions()) {
    if (!entries.contains(function)) tidy(build, *function, Calls::nest);
  }
}

}  // namespace clkc::passes
