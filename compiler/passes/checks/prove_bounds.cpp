#include "passes/checks/prove_bounds.hpp"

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

}  // namespace

void remove_needless_checks(Builder& build) { prove(build, false); }

void prove_bounds(Builder& build) { prove(build, true); }

}  // namespace clkc::passes
