#include "passes/simplify/fold_loads.hpp"

#include "analysis/usage.hpp"
#include "ir/walk.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;

namespace {

constexpr std::uint64_t largest_constant = 64;

const Expr* with_root(Builder& build, const Expr* place, const Expr* root) {
  if (!place->is_part()) return root;
  std::vector<const Expr*> operands = place->operands;
  operands[0] = with_root(build, operands[0], root);
  return build.refold(place, std::move(operands));
}

const Expr* folded(Builder& build, const Expr* load) {
  if (!is_place(load)) return load;
  if (load->type->is_empty) return build.zero(load->type);
  const Expr* root = root_of(load);
  if (root->op == Op::deref && root->operand()->op == Op::select && !load->type->is_array()) {
    const Expr* choice = root->operand();
    const auto arm = [&](std::size_t i) {
      return folded(build, with_root(build, load, build.deref(choice->operand(i), root->location)));
    };
    return build.select(choice->operand(0), arm(1), arm(2));
  }
  if (root->op == Op::variable && root->variable->initializer != nullptr &&
      is_constant_path(load) && load->type->size <= largest_constant) {
    const Expr* constant = with_root(build, load, root->variable->initializer);
    if (!constant->is_part()) return constant;
  }
  return load;
}

}  // namespace

bool fold_loads(Builder& build, Function& function) {
  bool changed = false;
  build.rewrite(function.body, [&](const Expr* node, bool is_value) {
    const Expr* result = is_value ? folded(build, node) : node;
    changed |= result != node;
    return result;
  });
  return changed;
}

}  // namespace clkc::passes
