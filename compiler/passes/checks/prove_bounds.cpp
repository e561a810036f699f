#include "passes/checks/prove_bounds.hpp"

#include <algorithm>

#include "analysis/prover.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;

namespace {

/// Whether it checks the position in a captured `clk::view`, whose size is the product of the
/// extents that the indexes inside are checked against.
bool follows_from_extents(const Expr* check) {
  const Variable* size = check->operand(1)->variable;
  return check->is_of_view && check->operands.size() == 2 && check->operand()->op == Op::add &&
         check->operand()->operand(1)->op == Op::bounded && size != nullptr &&
         size->storage == Variable::Storage::captured;
}

const Expr* with_verdicts(Builder& build, const Findings& findings, bool at_launch,
                          const Expr* node) {
  if (node == nullptr) return nullptr;
  std::vector<const Expr*> operands = node->operands;
  for (const Expr*& operand : operands)
    operand = with_verdicts(build, findings, at_launch, operand);
  const Verdict verdict = node->op == Op::bounded ? findings.verdict(node) : Verdict::unprovable;
  if (verdict == Verdict::always_holds) return operands.front();
  if (verdict == Verdict::unprovable || !at_launch)
    return build.with_operands(node, std::move(operands));
  if (follows_from_extents(node)) return operands.front();
  Expr marked = *node;
  marked.operands = std::move(operands);
  marked.proved_at_launch = true;
  return build.module.add(std::move(marked));
}

void prove(Builder& build, bool at_launch) {
  Findings findings;
  std::deque<Prover> provers;
  for (const Kernel& kernel : build.module.kernels) {
    Prover& prover = provers.emplace_back(build, kernel, findings);
    if (kernel.item->effects.may_fail) prover.run();
  }
  for (std::size_t i = 0; i < provers.size() && at_launch; ++i)
    build.module.kernels[i].proof = provers[i].proof();
  for (Function* function : build.module.functions()) {
    for_each_block(function->body, [&](Block& block) {
      std::erase_if(block, [&](const Stmt& statement) {
        return is_assertion(statement) &&
               findings.verdict(statement.value) == Verdict::always_holds;
      });
      for (Stmt& statement : block) {
        statement.target = with_verdicts(build, findings, at_launch, statement.target);
        statement.value = with_verdicts(build, findings, at_launch, statement.value);
      }
    });
    function->effects = effects_of(function->body);
  }
}

/// A pointer that moves by bytes may be out of step with the elements of its range.
bool may_lose_step(const Expr* node) {
  return node->op == Op::byte_offset &&
         (!node->operand(1)->is_literal() || node->type->element->is_aggregate());
}

void prove_from_contents(Builder& build, Kernel& kernel) {
  if (!kernel.item->effects.may_fail || kernel.heap.is_used) return;
  std::vector<const Expr*> left;
  for (const Function* function : reachable_functions({kernel.item})) {
    if (has_statement(function->body, Stmt::Kind::fail) || any_node(function->body, may_lose_step))
      return;
    for_each_node(function->body, [&](const Expr* node) {
      if (is_unproved(node)) left.push_back(node);
    });
  }
  if (left.empty()) return;
  Findings findings;
  Prover prover(build, kernel, findings, true);
  prover.run();
  const auto is_open = [&](const Expr* check) {
    return findings.verdict(check) == Verdict::unprovable;
  };
  if (std::ranges::none_of(left, is_open)) kernel.contents_proof = prover.proof();
}

}  // namespace

void remove_needless_checks(Builder& build) { prove(build, false); }

void prove_bounds(Builder& build) {
  prove(build, true);
  for (Kernel& kernel : build.module.kernels) prove_from_contents(build, kernel);
}

}  // namespace clkc::passes
