#include "ir/walk.hpp"

#include <algorithm>
#include <functional>
#include <unordered_set>

namespace clkc::ir {
namespace {

using Kind = Stmt::Kind;

bool is_target(const Stmt& statement, bool cases_count) {
  if (statement.is(Kind::label) || (statement.is(Kind::case_) && cases_count)) return true;
  const auto inside = [&](const Stmt& nested) {
    return is_target(nested, cases_count && !statement.is(Kind::switch_));
  };
  return std::ranges::any_of(statement.body, inside) ||
         std::ranges::any_of(statement.other, inside);
}

void add_call_effects(const Expr* node, Effects& effects) {
  if (node->op == Op::call) {
    const Effects& callee = node->callee->effects;
    effects.reads_memory |= callee.reads_memory;
    effects.writes_memory |= callee.writes_memory;
    effects.may_fail |= callee.may_fail;
    effects.synchronises |= callee.synchronises;
  } else if (node->op == Op::indirect_call) {
    effects.reads_memory = effects.writes_memory = effects.may_fail = true;
  } else if (node->op == Op::builtin && !node->builtin->pure) {
    effects.reads_memory = effects.writes_memory = true;
    effects.synchronises |= node->builtin->synchronises;
  }
}

}  // namespace

const Expr* root_of(const Expr* place) {
  while (place->is_part()) place = place->operand();
  return place;
}

bool is_place(const Expr* expression) {
  const Op root = root_of(expression)->op;
  return root == Op::variable || root == Op::deref;
}

const Type* storage_type(const Expr* place) {
  switch (place->op) {
    case Op::variable:
      return place->variable->type;
    case Op::member:
      return place->field->type;
    case Op::index:
    case Op::deref:
      return place->operand()->type->element;
    default:
      return place->type;
  }
}

bool same(const Expr* first, const Expr* second) {
  if (first == second) return true;
  if (first == nullptr || second == nullptr) return false;
  const auto key = [](const Expr* e) {
    return std::tie(e->op, e->type, e->weight, e->bits, e->variable, e->field, e->callee, e->text);
  };
  return key(first) == key(second) &&
         (first->op != Op::builtin || first->builtin->name == second->builtin->name) &&
         std::ranges::equal(first->operands, second->operands, same);
}

bool has_side_effects(const Expr* node) {
  Effects effects;
  add_call_effects(node, effects);
  return !effects.pure();
}

bool is_unproved(const Expr* node) { return node->op == Op::bounded && !node->proved_at_launch; }

const Expr* sole_condition(const Block& block) {
  return block.size() == 1 && block.front().is(Kind::loop_condition) ? block.front().value
                                                                     : nullptr;
}

bool leaves(const Stmt& statement) {
  switch (statement.kind) {
    case Kind::break_:
    case Kind::continue_:
    case Kind::return_:
    case Kind::goto_:
    case Kind::fail:
      return true;
    case Kind::if_:
      return leaves(statement.body) && leaves(statement.other);
    default:
      return false;
  }
}

bool leaves(const Block& block) { return !block.empty() && leaves(block.back()); }

bool is_left_by(const Stmt& statement, Kind jump) {
  if (statement.is(jump)) return true;
  const bool catches = statement.is(Kind::loop)
                           ? jump == Kind::break_ || jump == Kind::continue_
                           : statement.is(Kind::switch_) && jump == Kind::break_;
  return !catches && (is_left_by(statement.head, jump) || is_left_by(statement.body, jump) ||
                      is_left_by(statement.other, jump));
}

bool is_left_by(const Block& block, Kind jump) {
  return std::ranges::any_of(block, [&](const Stmt& each) { return is_left_by(each, jump); });
}

const Variable* stored_by(const Stmt& statement) {
  return statement.target != nullptr ? root_of(statement.target)->variable : statement.variable;
}

bool is_jump_target(const Stmt& statement) { return is_target(statement, true); }

bool has_jump_target(const Block& block) { return std::ranges::any_of(block, is_jump_target); }

std::size_t weight_of(const Block& block) {
  std::size_t weight = 0;
  for_each_statement(block, [&](const Stmt& statement) {
    weight += 1;
    if (statement.target != nullptr) weight += statement.target->weight;
    if (statement.value != nullptr) weight += statement.value->weight;
  });
  return weight;
}

namespace {

struct CallWalk {
  std::vector<Function*> order;
  std::unordered_set<const void*> seen;

  void enter(Function* function) {
    if (!seen.insert(function).second) return;
    for_each_node(function->body, [this](const Expr* node) { follow(node); });
    order.push_back(function);
  }

  void follow(const Expr* node) {
    if (node->callee != nullptr) enter(node->callee);
    const Variable* table = node->variable;
    if (table != nullptr && table->initializer != nullptr && table->type->holds_pointers &&
        seen.insert(table).second)
      for_each_node(table->initializer, [this](const Expr* part) { follow(part); });
  }
};

}  // namespace

std::vector<Function*> reachable_functions(const std::vector<Function*>& roots) {
  CallWalk walk;
  for (Function* root : roots) walk.enter(root);
  return std::move(walk.order);
}

Effects effects_of(const Block& body) {
  Effects effects;
  for_each_statement(body, [&](const Stmt& statement) {
    effects.may_fail |= statement.is(Kind::fail);
    for_each_access(statement, [&](const Expr* place, Access access) {
      const Variable* variable = root_of(place)->variable;
      if (variable != nullptr && variable->is_automatic()) return;
      effects.reads_memory |= access == Access::read;
      effects.writes_memory |= access == Access::write;
    });
  });
  for_each_node(body, [&](const Expr* node) {
    effects.may_fail |= node->op == Op::bounded;
    add_call_effects(node, effects);
  });
  return effects;
}

}  // namespace clkc::ir
