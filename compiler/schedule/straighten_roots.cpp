#include "schedule/straighten_roots.hpp"

#include <functional>
#include <ranges>
#include <unordered_set>

#include "ir/builtins.hpp"
#include "ir/walk.hpp"

namespace clkc::schedule {

using namespace ir;
using Kind = Stmt::Kind;

namespace {

class Straightener {
 public:
  explicit Straightener(Builder& build)
      : build_(build), straight_(builtin_named("clk_straight_sqrt")) {}

  /// Its callers must have been visited.
  void visit(Function& function) { visit(function.body, !sometimes_called_.contains(&function)); }

 private:
  void visit(Block& block, bool is_sure) {
    for (Stmt& statement : block) {
      statement.value = visit(statement.value, is_sure);
      statement.target = visit(statement.target, is_sure);
      // A loop is never turned into straight code, whatever branch it is in.
      for (Block* nested : {&statement.head, &statement.body, &statement.other})
        visit(*nested, statement.is(Kind::loop));
      is_sure = is_sure && (statement.is(Kind::loop) ||
                            (!any_statement(statement.body, std::mem_fn(&Stmt::is_jump)) &&
                             !any_statement(statement.other, std::mem_fn(&Stmt::is_jump))));
    }
  }

  const Expr* visit(const Expr* node, bool is_sure) {
    if (node == nullptr) return nullptr;

    std::vector<const Expr*> operands = node->operands;
    for (std::size_t i = 0; i < operands.size(); ++i)
      operands[i] = visit(operands[i], is_sure && (i == 0 || !node->is_conditional()));
    if (node->op == Op::call && !is_sure) sometimes_called_.insert(node->callee);
    if (is_sure && node->op == Op::builtin && node->builtin->name == "sqrt" &&
        node->type->size == 4)
      return build_.builtin(straight_, node->type, std::move(operands), node->location);
    return build_.with_operands(node, std::move(operands));
  }

  Builder& build_;
  const Builtin* straight_;
  std::unordered_set<const Function*> sometimes_called_;
};

}  // namespace

void straighten_roots(Builder& build) {
  Straightener straightener(build);
  const std::vector<Function*> functions = build.module.functions();
  for (Function* function : functions | std::views::reverse) straightener.visit(*function);
}

}  // namespace clkc::schedule
