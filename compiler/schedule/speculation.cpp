#include "schedule/speculation.hpp"

#include "analysis/loops.hpp"
#include "ir/walk.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;

namespace {

const Expr* start_of(const Expr* pointer) {
  return pointer->op == Op::pointer_add ? start_of(pointer->operand()) : pointer;
}

Value element_of(Writer& out, const Expr* pointer) {
  const Type* u64 = out.build.types.u64();
  return pointer->op == Op::pointer_add ? element_of(out, pointer->operand()) + pointer->operand(1)
                                        : out.of(out.build.zero(u64));
}

/// Apart from its operands.
bool may_harm(const Expr* node) {
  if (node->is_division() && node->type->is_integer())
    return !node->operand(1)->is_literal() || node->operand(1)->signed_value() <= 0;
  if (node->op == Op::call) {
    return any_statement(node->callee->body, is_long_loop) ||
           any_node(node->callee->body, may_harm);
  }
  return node->op == Op::deref || node->op == Op::bounded || has_side_effects(node) ||
         (node->op == Op::index && !node->operand(1)->is_literal());
}

}  // namespace

bool is_harmless(const Expr* value) { return !any_node(value, may_harm); }

const Expr* load_through(Builder& build, const Expr* load, const Expr* pointer) {
  const Expr* root = root_of(load);
  return build.rewrite(load, true, [&](const Expr* node, bool) {
    return node == root ? build.deref(pointer, root->location) : node;
  });
}

bool can_speculate(const ClosedForms& forms, const Expr* value) {
  return !any_node(value, [&](const Expr* node) {
    if (node->op != Op::deref) return node->op != Op::bounded && may_harm(node);
    const Argument* range = forms.range_of(node->operand());
    return range == nullptr || range->size == nullptr ||
           start_of(node->operand())->variable != range->variable;
  });
}

Value speculate(Writer& out, const ClosedForms& forms, const Expr* value, const Expr* is_sound) {
  const auto require = [&](Value test) {
    if (is_sound != nullptr) out.set(is_sound, out.of(is_sound) && test);
  };
  return out.of(out.build.rewrite(value, true, [&](const Expr* node, bool is_value) -> const Expr* {
    if (node->op == Op::bounded) {
      require(out.of(checked_element(out.build, node)) < node->operand(1));
      return node->operand();
    }
    const Expr* root = root_of(node);
    if (!is_value || root->op != Op::deref) return node;
    const Value is_inside = out.let("is_inside", element_of(out, root->operand()) <
                                                     out.of(forms.range_of(root->operand())->size));
    require(is_inside);
    return out.let("loaded", is_inside.choose(node, out.build.zero(node->type)));
  }));
}

}  // namespace clkc::schedule
