#include "passes/simplify/contract.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <unordered_map>

#include "analysis/usage.hpp"
#include "ir/clone.hpp"
#include "ir/walk.hpp"
#include "passes/simplify/remove_dead_code.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;

namespace {

bool is_sum(const Expr* node) {
  return (node->op == Op::add || node->op == Op::subtract) && node->type->is_floating();
}

/// Of a function that is nothing but a formula of its parameters; else null.
const Expr* formula_of(const Expr* call) {
  constexpr std::uint32_t heaviest_formula = 100;
  if (call->op != Op::call || !call->callee->effects.pure()) return nullptr;
  const Block& body = call->callee->body;
  const Expr* value =
      body.size() == 1 && body.front().is(Stmt::Kind::return_) ? body.front().value : nullptr;
  const auto needs_storage = [](const Expr* node) { return node->op == Op::address; };
  return value != nullptr && value->weight <= heaviest_formula && !any_node(value, needs_storage)
             ? value
             : nullptr;
}

/// A vector library writes `a + b * c` as two calls. Those become one, in which they can fuse.
class CallJoiner {
 public:
  explicit CallJoiner(Builder& build) : build_(build) {}

  const Expr* joined(const Expr* call) {
    for (std::size_t i = 0; formula_of(call) != nullptr && i < call->operands.size(); ++i) {
      const Expr* inner = call->operand(i);
      if (formula_of(inner) == nullptr) continue;
      const auto [entry, is_new] = joined_.try_emplace({call->callee, i, inner->callee});
      if (is_new) entry->second = join(*call->callee, i, *inner->callee);
      if (entry->second == nullptr) continue;
      std::vector<const Expr*> arguments = call->operands;
      const auto place = arguments.erase(arguments.begin() + static_cast<std::ptrdiff_t>(i));
      arguments.insert(place, inner->operands.begin(), inner->operands.end());
      return build_.call(entry->second, std::move(arguments), call->location);
    }
    return call;
  }

 private:
  static std::size_t products_in_sums(const Expr* formula) {
    std::size_t count = 0;
    for_each_node(formula, [&](const Expr* node) {
      count += is_sum(node) && std::ranges::count(node->operands, Op::multiply, &Expr::op) != 0;
    });
    return count;
  }

  /// Null unless the inner one gives products, which the outer one adds.
  Function* join(const Function& outer, std::size_t position, const Function& inner) {
    Function both = clone(build_, outer);
    const Function scaled = clone(build_, inner);
    const Expr* given = scaled.body.front().value;
    const auto is_product = [](const Expr* node) { return node->op == Op::multiply; };
    if (given->op == Op::aggregate ? !std::ranges::all_of(given->operands, is_product)
                                   : !is_product(given))
      return nullptr;
    const Expr*& formula = both.body.front().value;
    const std::size_t before = products_in_sums(formula);
    formula = build_.rewrite(formula, true, [&](const Expr* node, bool) {
      if (node->variable == both.parameters[position]) return given;
      return node->op == Op::member && node->operand() == given ? build_.member(given, node->field)
                                                                : node;
    });
    if (products_in_sums(formula) == before) return nullptr;
    const auto place =
        both.parameters.erase(both.parameters.begin() + static_cast<std::ptrdiff_t>(position));
    both.parameters.insert(place, scaled.parameters.begin(), scaled.parameters.end());
    both.written_parameters.clear();
    both.name += "_" + inner.name;
    both.effects = effects_of(both.body);
    return build_.module.add(std::move(both));
  }

  Builder& build_;
  std::map<std::tuple<const Function*, std::size_t, const Function*>, Function*> joined_;
};

class Contraction {
 public:
  Contraction(Builder& build, Function& function) : build_(build), usage_(function.body) {}

  /// Says whether a named product was taken out of its variable.
  bool run(Block& block) {
    products_.clear();
    for (Stmt& statement : block) {
      // Its checks would be skipped with it.
      if (any_node(statement.value, std::mem_fn(&Expr::is_conditional))) products_.clear();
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
           usage_.of(variable).reads == 1;
  }

  const Expr* product_in(const Expr* operand) {
    const auto named = products_.find(operand->variable);
    has_moved_ |= named != products_.end();
    if (named != products_.end()) return named->second;
    return operand->op == Op::multiply ? operand : nullptr;
  }

  const Expr* fused(const Expr* node) {
    if (!is_sum(node)) return node;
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
  CallJoiner joiner(build);
  for (Function* function : build.module.functions())
    build.rewrite(function->body, [&](const Expr* node, bool) { return joiner.joined(node); });
  for (Function* function : build.module.functions()) {
    Contraction contraction(build, *function);
    bool has_moved = false;
    for_each_block(function->body, [&](Block& block) { has_moved = contraction.run(block); });
    if (has_moved) remove_dead_code(*function);
  }
}

}  // namespace clkc::passes
