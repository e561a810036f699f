#include "passes/bind/bind_pointers.hpp"

#include <set>

#include "ir/walk.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;

namespace {

class PointerBinder {
 public:
  PointerBinder(Builder& build, Captures& captures) : build_(build), captures_(captures) {}

  bool run(Function& function) {
    if (!any_node(function.body, [&](const Expr* node) { return captures_.is_unbound(node); }))
      return false;
    if (build_.module.is_managed) keep_changing_pointers(function);
    add_checks(function.body, {});
    build_.rewrite(function.body, [&](const Expr* node, bool) {
      const Expr* bound = bind(node);
      changed_ |= bound != node;
      return bound;
    });
    return changed_;
  }

 private:
  using Checked = std::set<const Variable*>;

  /// Copies of an object's parts will not do if the code stores to it, or to its neighbours.
  void keep_changing_pointers(Function& function) {
    std::set<const Variable*> changing;
    for_each_statement(function.body, [&](const Stmt& statement) {
      const Expr* root = statement.target != nullptr ? root_of(statement.target) : nullptr;
      if (root != nullptr && root->op == Op::deref) changing.insert(root->operand()->variable);
    });
    for_each_node(function.body, [&](const Expr* node) {
      if (node->op == Op::pointer_add) changing.insert(node->operand()->variable);
    });
    build_.rewrite(function.body, [&](const Expr* node, bool) {
      if (!captures_.is_unbound(node) || !changing.contains(node->variable)) return node;
      changed_ = true;
      return captures_.kept(node);
    });
  }

  /// Whether it reaches the object, or a base or a derived class of that.
  [[nodiscard]] bool follows(const Expr* node) const {
    if (node->operands.empty() || !captures_.is_unbound(node->operand())) return false;
    if (node->op != Op::byte_offset) return node->op == Op::deref;
    const Type* from = node->operand()->type->element;
    const Type* to = node->type->element;
    return node->operand(1)->is_literal() && to->is_record() &&
           (from->is_downcast || node->operand(1)->bits + to->size <= from->size);
  }

  const Expr* bind(const Expr* node) {
    if (follows(node))
      return build_.refold(node, with_first(node, captures_.target_of(node->operand())));
    if (node->op != Op::equal && node->op != Op::not_equal) return node;
    for (const std::size_t side : {0, 1}) {
      if (!captures_.is_unbound(node->operand(side)) || !node->operand(1 - side)->is_literal(0))
        continue;
      const Expr* number = captures_.number_of(node->operand(side));
      return build_.binary(node->op, number, build_.zero(number->type));
    }
    return node;
  }

  static std::vector<const Expr*> with_first(const Expr* node, const Expr* first) {
    std::vector<const Expr*> operands = node->operands;
    operands.front() = first;
    return operands;
  }

  /// `guard` says when the expression is evaluated.
  void check(const Expr* node, const Expr* guard, Location location, Checked& checked, Block& out) {
    if (node == nullptr) return;
    for (std::size_t i = 0; i < node->operands.size(); ++i) {
      const Expr* own = guard;
      if (i > 0 && node->is_conditional()) {
        const bool if_false = i == 2 || node->op == Op::logical_or;
        own = build_.binary(
            Op::logical_and, guard,
            if_false ? build_.unary(Op::logical_not, node->operand()) : node->operand());
      }
      check(node->operand(i), own, location, checked, out);
    }
    if (!follows(node) || checked.contains(node->operand()->variable)) return;
    if (node->location.token != 0) location = node->location;
    const Expr* number = captures_.number_of(node->operand());
    const Stmt test{.kind = Stmt::Kind::evaluate,
                    .location = location,
                    .value = build_.bounded(build_.zero(number->type), number, location)};
    out.push_back(guard->is_literal(1) ? test : if_then(guard, {test}, {}, location));
    if (guard->is_literal(1)) checked.insert(node->operand()->variable);
  }

  void add_checks(Block& block, Checked checked) {
    Block out;
    for (Stmt& statement : block) {
      // The user's own copy of the pointer can then be forwarded.
      if (statement.is(Stmt::Kind::declare) && statement.value != nullptr &&
          captures_.is_unbound(statement.value))
        changed_ |= !std::exchange(statement.variable->temporary, true);
      if (is_jump_target(statement)) checked.clear();
      // A loop keeps its plain form if its condition is checked before it.
      const Expr* condition = sole_condition(statement.head);
      if (condition != nullptr &&
          any_node(condition, [](const Expr* node) { return node->is_conditional(); }))
        condition = nullptr;
      for (const Expr* part : {statement.value, statement.target, condition}) {
        if (build_.module.checks_bounds)
          check(part, build_.boolean(true), statement.location, checked, out);
      }
      for (Block* nested : {&statement.head, &statement.body, &statement.other})
        add_checks(*nested, checked);
      out.push_back(std::move(statement));
    }
    block = std::move(out);
  }

  Builder& build_;
  Captures& captures_;
  bool changed_ = false;
};

}  // namespace

bool bind_pointers(Builder& build, Function& function, Captures& captures) {
  return captures.has_unbound() && PointerBinder(build, captures).run(function);
}

void keep_unbound_pointers(Builder& build, const Kernel& kernel, Captures& captures) {
  if (!captures.has_unbound()) return;
  for (Function* function : reachable_functions({kernel.item})) {
    build.rewrite(function->body, [&](const Expr* node, bool) {
      return captures.is_unbound(node) ? captures.kept(node) : node;
    });
  }
}

}  // namespace clkc::passes
