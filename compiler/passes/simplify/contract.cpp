#include "passes/simplify/contract.hpp"

#include <unordered_map>

#include "analysis/usage.hpp"
#include "ir/walk.hpp"
#include "passes/simplify/remove_dead_code.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;

namespace {

class Contraction {
 public:
  Contraction(Builder& build, Function& function) : build_(build), usage_(function.body) {}

  /// Says whether a named product was taken out of its variable.
  bool run(Block& block) {
    products_.clear();
    for (Stmt& statement : block) {
      build_.rewrite(statement, [&](const Expr* node, bool) { return fused(node); });
      // A product may move past declarations, which change nothing that it reads.
      if (!statement.is(Stmt::Kind::declare) || any_node(statement.value, has_side_effects)) {
        products_.clear();
      } else if (is_named_product(statement)) {
        products_[statement.variable] = statement.value;
      }
    }
    return has_moved_;
  }

 private:
  [[nodiscard]] bool is_named_product(const Stmt& declaration) const {
    const Variable* variable = declaration.variable;
    return declaration.value != nullptr && declaration.value->op == Op::multiply &&
           variable->type->is_floating() && usage_.is_fixed(variable) &&
           usage_.of(variable).reads == 1 &&
           !any_node(declaration.value, [](const Expr* node) { return node->op == Op::bounded; });
  }

  const Expr* product_in(const Expr* operand) {
    const auto named = products_.find(operand->variable);
    has_moved_ |= named != products_.end();
    if (named != products_.end()) return named->second;
    return operand->op == Op::multiply ? operand : nullptr;
  }

  const Expr* fused(const Expr* node) {
    if ((node->op != Op::add && node->op != Op::subtract) || !node->type->is_floating())
      return node;
    const auto with_sign = [&](const Expr* value) {
      return node->op == Op::subtract ? build_.unary(Op::negate, value) : value;
    };
    if (const Expr* left = product_in(node->operand(0))) {
      return build_.builtin("clk_fma", node->type,
                            {left->operand(0), left->operand(1), with_sign(node->operand(1))});
    }
    const Expr* right = product_in(node->operand(1));
    if (right == nullptr) return node;
    return build_.builtin("clk_fma", node->type,
                          {with_sign(right->operand(0)), right->operand(1), node->operand(0)});
  }

  Builder& build_;
  Usage usage_;
  std::unordered_map<const Variable*, const Expr*> products_;
  bool has_moved_ = false;
};

}  // namespace

void contract(Builder& build) {
  for (Function* function : build.module.functions()) {
    Contraction contraction(build, *function);
    bool has_moved = false;
    for_each_block(function->body, [&](Block& block) { has_moved = contraction.run(block); });
    if (has_moved) remove_dead_code(*function);
  }
}

}  // namespace clkc::passes
