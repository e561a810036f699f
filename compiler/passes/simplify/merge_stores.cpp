#include "passes/simplify/merge_stores.hpp"

#include <algorithm>
#include <deque>
#include <ranges>

#include "analysis/usage.hpp"
#include "ir/walk.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

constexpr int longest_gap = 96;  // statements between two stores; it keeps the pass linear
constexpr std::uint64_t largest_merged = 256;

using Statements = std::deque<Stmt>;

/// What is left where a statement was taken out.
bool is_blank(const Stmt& statement) {
  return statement.is(Kind::evaluate) && statement.value == nullptr;
}

bool overlaps(const Expr* first, const Expr* second) {
  if (first->weight < second->weight) std::swap(first, second);
  while (first->weight > second->weight) first = first->operand();
  return same(first, second);
}

/// Follows one variable through straight-line code, holding its value as an expression.
class Merger {
 public:
  Merger(Builder& build, const Stmt& declaration)
      : build_(build), variable_(declaration.variable) {}

  /// The declaration comes first. It moves to after the last store that it takes in, if there is
  /// one.
  bool run(Statements& block) {
    const Expr* initial = block.front().value;
    if (initial != nullptr && !takes_all_stores()) return false;
    Variable* first =
        initial != nullptr ? build_.module.temporary(variable_->type, variable_->name) : nullptr;
    current_ = first != nullptr ? build_.variable(first) : build_.zero(variable_->type);
    is_defined_ = first != nullptr;

    std::size_t last = 0;
    for (std::size_t i = 1; i < block.size() && i - last <= longest_gap; ++i) {
      if (!involves_variable(block[i])) {
        if (is_jump(block[i])) break;
        continue;
      }
      if (is_read(block[i])) {
        reads_.emplace_back(i, current_);
      } else if (merge(block, i)) {
        last = i;
      } else {
        break;
      }
    }
    if (last == 0) return false;

    Stmt moved = declare(variable_, current_, block[last].location);
    block.front() = first != nullptr ? declare(first, initial, block.front().location) : Stmt{};
    for (const auto& [position, value] : reads_) {
      if (position < last) block[position].value = with_value(block[position].value, value);
    }
    for (auto& [position, store] : stores_) block[position] = std::move(store);
    block.insert(block.begin() + static_cast<std::ptrdiff_t>(last) + 1, std::move(moved));
    return true;
  }

 private:
  static bool is_jump(const Stmt& statement) {
    const auto is_goto = [](const Stmt& inner) { return inner.is(Kind::goto_); };
    return is_jump_target(statement) || is_goto(statement) ||
           any_statement(statement.body, is_goto) || any_statement(statement.other, is_goto);
  }

  /// The user's variables, and numbers, keep every store but the first.
  [[nodiscard]] bool takes_all_stores() const {
    return variable_->temporary && (variable_->type->is_record() || variable_->type->is_pointer());
  }

  [[nodiscard]] bool involves_variable(const Stmt& statement) const {
    return mentions(statement.target, variable_) || mentions(statement.value, variable_) ||
           mentions(statement.head, variable_) || mentions(statement.body, variable_) ||
           mentions(statement.other, variable_);
  }

  [[nodiscard]] bool only_reads(const Expr* value) const {
    bool reads = true;
    for_each_access(value, Access::read, [&](const Expr* place, Access access) {
      if (root_of(place)->variable == variable_)
        reads &= access == Access::read && is_constant_path(place);
    });
    return reads;
  }

  [[nodiscard]] bool is_read(const Stmt& statement) const {
    return statement.is(Kind::declare) && statement.variable->temporary &&
           only_reads(statement.value);
  }

  const Expr* with_value(const Expr* expression, const Expr* value) {
    return build_.rewrite(expression, true, [&](const Expr* node, bool) {
      return node->variable == variable_ ? value : node;
    });
  }

  /// The variable's value with the part at `place` replaced; null if that cannot be written down.
  const Expr* replaced(const Expr* place, const Expr* value) {
    if (!place->is_part()) return value;
    const Expr* whole = with_value(place->operand(), current_);
    const Type* type = whole->type;
    if (type->is_union) {
      const bool keeps_rest =
          whole->op == Op::zero || (whole->op == Op::aggregate && whole->field == place->field);
      return keeps_rest ? replaced(place->operand(), build_.aggregate(type, {value}, place->field))
                        : nullptr;
    }
    std::vector<const Expr*> parts;
    for (const Field& field : type->fields) {
      if (field.is_storage) return nullptr;
      parts.push_back(&field == place->field ? value
                      : field.type->is_empty ? build_.zero(field.type)
                                             : build_.member(whole, &field));
    }
    for (std::uint64_t i = 0; i < type->count; ++i) {
      parts.push_back(place->operand(1)->is_literal(i)
                          ? value
                          : build_.index(whole, build_.literal(build_.types.i32(), i)));
    }
    return replaced(place->operand(), build_.aggregate(type, std::move(parts)));
  }

  bool merge(const Statements& block, std::size_t position) {
    const Stmt& store = block[position];
    if (!store.is(Kind::assign) || root_of(store.target)->variable != variable_ ||
        !is_constant_path(store.target) || !only_reads(store.value) ||
        (store.target->is_part() && variable_->type->size > largest_merged)) {
      return false;
    }
    const bool stores_again = is_defined_ || std::ranges::any_of(stored_, [&](const Expr* earlier) {
                                return overlaps(earlier, store.target);
                              });
    if (stores_again && !takes_all_stores()) return false;

    const Expr* value = with_value(store.value, current_);
    const bool is_whole = !store.target->is_part() && !variable_->temporary;
    Variable* part = build_.module.anonymous(
        value->type, store.target->field != nullptr ? store.target->field->name : variable_->name);
    const bool stays_put = is_whole || (!store.target->is_part() && !takes_all_stores());
    const Expr* updated = replaced(store.target, stays_put ? value : build_.variable(part));
    if (updated == nullptr) return false;
    current_ = updated;
    stored_.push_back(store.target);
    stores_.emplace_back(position, stays_put ? Stmt{} : declare(part, value, store.location));
    return true;
  }

  Builder& build_;
  Variable* variable_;
  const Expr* current_ = nullptr;
  bool is_defined_ = false;
  std::vector<const Expr*> stored_;
  std::vector<std::pair<std::size_t, Stmt>> stores_;
  std::vector<std::pair<std::size_t, const Expr*>> reads_;
};

}  // namespace

bool merge_stores(Builder& build, Function& function) {
  const Usage usage(function.body);
  bool changed = false;
  for_each_block(function.body, [&](Block& block) {
    // Going backwards, all changes are near the front of what has been seen.
    Statements rest;
    for (Stmt& statement : block | std::views::reverse) {
      const Variable* variable = rest.emplace_front(std::move(statement)).variable;
      if (variable != nullptr && usage.of(variable).writes > 0)
        changed |= Merger(build, rest.front()).run(rest);
    }
    block.clear();
    for (Stmt& statement : rest) {
      if (!is_blank(statement)) block.push_back(std::move(statement));
    }
  });
  return changed;
}

}  // namespace clkc::passes
