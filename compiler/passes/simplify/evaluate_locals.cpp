#include "passes/simplify/evaluate_locals.hpp"

#include <unordered_map>

#include "ir/walk.hpp"

namespace clkc::passes {

using namespace ir;

namespace {

class Evaluator {
 public:
  explicit Evaluator(Builder& build) : build_(build) {}

  Block residue;

  bool run(const Block& block) {
    for (const Stmt& statement : block) {
      if (!residue.empty() && leaves(residue.back())) break;
      if (!step(statement)) return false;
    }
    return true;
  }

 private:
  bool step(const Stmt& statement) {
    Stmt left = statement;
    left.value = evaluate(statement.value, true);
    const bool calls = left.value != nullptr && has_call(left.value);
    if (statement.is(Stmt::Kind::declare) && !calls) {
      values_[left.variable] =
          left.value != nullptr ? left.value : build_.zero(left.variable->type);
      return true;
    }
    if (statement.is(Stmt::Kind::assign))
      return !calls && write(evaluate(statement.target, false), left.value);
    if (statement.is(Stmt::Kind::if_) && left.value->is_literal())
      return run(left.value->bits != 0 ? statement.body : statement.other);
    const bool is_assert = statement.is(Stmt::Kind::if_) && statement.other.empty() &&
                           statement.body.size() == 1 && statement.body[0].is(Stmt::Kind::fail);
    if (!is_assert && !statement.is(Stmt::Kind::declare) && !statement.is(Stmt::Kind::return_))
      return false;
    // Loads move past what is left, and the variables are gone.
    if (any_node(left.value, [&](const Expr* node) {
          return values_.contains(node->variable) || node->op == Op::indirect_call ||
                 (node->op == Op::call ? node->callee->effects.writes_memory
                                       : has_side_effects(node));
        }))
      return false;
    residue.push_back(std::move(left));
    return true;
  }

  static bool has_call(const Expr* value) {
    return any_node(
        value, [](const Expr* node) { return node->op == Op::call || has_side_effects(node); });
  }

  const Expr* evaluate(const Expr* expression, bool is_value) {
    return build_.rewrite(expression, is_value, [&](const Expr* node, bool is_read) {
      return is_read && is_local(node) ? read(node) : node;
    });
  }

  [[nodiscard]] bool is_local(const Expr* place) const {
    return values_.contains(root_of(place)->variable);
  }

  const Expr* read(const Expr* place) {
    if (!place->is_part()) return values_.at(place->variable);
    const Expr* whole = read(place->operand());
    return place->op == Op::member ? build_.member(whole, place->field)
                                   : build_.index(whole, place->operand(1), place->location);
  }

  bool write(const Expr* place, const Expr* value) {
    if (!is_local(place) || place->op == Op::index) return false;
    if (place->op == Op::variable) {
      values_[place->variable] = value;
      return true;
    }
    const Expr* whole = read(place->operand());
    if (whole->type->is_union || has_overlaid_data(whole->type)) return false;
    std::vector<const Expr*> parts;
    parts.reserve(whole->type->fields.size());
    for (const Field& field : whole->type->fields)
      parts.push_back(&field == place->field ? value : build_.member(whole, &field));
    return write(place->operand(), build_.aggregate(whole->type, std::move(parts)));
  }

  Builder& build_;
  std::unordered_map<const Variable*, const Expr*> values_;
};

}  // namespace

bool evaluate_locals(Builder& build, Function& function) {
  Evaluator evaluator(build);
  if (!evaluator.run(function.body)) return false;
  function.body = std::move(evaluator.residue);
  return true;
}

}  // namespace clkc::passes
