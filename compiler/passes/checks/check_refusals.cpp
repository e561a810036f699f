#include "passes/checks/check_refusals.hpp"

#include <unordered_set>

#include "ir/walk.hpp"

namespace clkc::passes {

using namespace ir;

namespace {

void find_refusal(const Function& function, CallChain& calls,
                  std::unordered_set<const Function*>& seen) {
  if (!seen.insert(&function).second) return;
  for_each_statement(function.body, [&](const Stmt& statement) {
    if (const Diagnostic* refusal = statement.refusal) {
      throw UserError(
          {refusal->name, refusal->message, refusal->advice, statement.location, calls});
    }
    for_each_node(statement.value, [&](const Expr* node) {
      if (node->callee == nullptr) return;
      calls.push_back(
          {node->callee->display_name, node->op == Op::call ? node->location : statement.location});
      find_refusal(*node->callee, calls, seen);
      calls.pop_back();
    });
  });
}

}  // namespace

void check_refusals(const Kernel& kernel) {
  CallChain calls;
  std::unordered_set<const Function*> seen;
  // The second round is for functions that only a table points to.
  find_refusal(*kernel.item, calls, seen);
  for (const Function* function : reachable_functions({kernel.item}))
    find_refusal(*function, calls, seen);
}

}  // namespace clkc::passes
