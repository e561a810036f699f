#include "analysis/loops.hpp"

#include <algorithm>
#include <unordered_set>

#include "ir/walk.hpp"

namespace clkc::analysis {

using namespace ir;
using Kind = Stmt::Kind;

std::optional<CountedLoop> as_counted_loop(const Stmt& loop) {
  if (!loop.is(Kind::loop) || loop.head.size() != 1 || loop.other.size() != 1 ||
      !loop.head.front().is(Kind::loop_condition) || !loop.other.front().is(Kind::assign))
    return std::nullopt;
  const Expr* test = loop.head.front().value;
  const Expr* counter = loop.other.front().target;
  const Expr* next = loop.other.front().value;
  const bool counts_up =
      (test->op == Op::less || test->op == Op::less_equal || test->op == Op::not_equal) &&
      (next->op == Op::add || next->op == Op::pointer_add) && is_constant_path(counter) &&
      !counter->type->is_floating() && same(test->operand(), counter) &&
      same(next->operand(), counter) && next->operand(1)->is_literal(1);
  if (!counts_up || any_statement(loop.body, [&](const Stmt& each) {
        return each.target != nullptr && same(root_of(each.target), root_of(counter));
      }))
    return std::nullopt;
  return CountedLoop{counter, test->operand(1), test->op};
}

const Expr* first_value(const Stmt& statement, const CountedLoop& loop) {
  if (!statement.is(Kind::declare) || statement.variable != root_of(loop.counter)->variable)
    return nullptr;
  const Expr* value = statement.value;
  while (value != nullptr && value->op == Op::aggregate && value->operands.size() == 1)
    value = value->operand();
  return value != nullptr && value->type == loop.counter->type ? value : nullptr;
}

std::optional<std::int64_t> constant_trip_count(const Expr* first, const CountedLoop& loop) {
  const Expr* end = loop.limit;
  if (end->op == Op::pointer_add && same(end->operand(), first) && end->operand(1)->is_literal())
    return end->operand(1)->signed_value();
  if (!end->is_literal() || !first->is_literal()) return std::nullopt;
  return static_cast<std::int64_t>(end->bits - first->bits) + (loop.test == Op::less_equal ? 1 : 0);
}

std::vector<ShortCounter> short_counters_of(Block& body) {
  const auto is_small = [](const Expr* end) {
    return end != nullptr && end->is_literal() &&
           end->signed_value() >= (end->type->is_signed ? -32 : 0) && end->signed_value() <= 32;
  };
  std::vector<ShortCounter> found;
  for_each_block(body, [&](const Block& block) {
    for (std::size_t at = 1; at < block.size(); ++at) {
      const std::optional<CountedLoop> loop = as_counted_loop(block[at]);
      const Expr* first = loop ? first_value(block[at - 1], *loop) : nullptr;
      if (!is_small(first) || !is_small(loop->limit) || loop->counter->op != Op::variable) continue;
      if (const std::int64_t trips = constant_trip_count(first, *loop).value_or(0); trips > 0)
        found.push_back(
            {loop->counter->variable, first->signed_value(), first->signed_value() + trips - 1});
    }
  });
  return found;
}

std::optional<Induction> as_induction(const Stmt& statement) {
  if (!statement.is(Kind::assign) || statement.target->op != Op::variable) return std::nullopt;
  Variable* variable = statement.target->variable;
  const Expr* next = statement.value;
  const bool moves = next->op == Op::add || next->op == Op::subtract || next->op == Op::pointer_add;
  if (!moves || next->type->is_floating() || !variable->is_automatic()) return std::nullopt;
  const bool is_first = next->operand(0)->variable == variable;
  if (!is_first && (next->op != Op::add || next->operand(1)->variable != variable))
    return std::nullopt;
  return Induction{variable, next->operand(is_first ? 1 : 0), next->op == Op::subtract};
}

int stores_to(const Stmt& loop, const Variable* variable) {
  int count = 0;
  for (const Block* part : {&loop.head, &loop.body, &loop.other})
    for_each_statement(*part, [&](const Stmt& each) { count += stored_by(each) == variable; });
  return count;
}

namespace {

/// `+=` on a small vector is one store by now.
bool is_made_of_floats(const Type* type) {
  return (type->fields.empty() ? type : type->fields.front().type)->is_floating();
}

}  // namespace

bool is_invariant_in(const Stmt& loop, const Expr* value) {
  return !any_node(value, [&](const Expr* node) {
    return node->variable != nullptr && stores_to(loop, node->variable) != 0;
  });
}

bool is_steady_in(const Stmt& loop, const Expr* value, const Usage& usage) {
  return is_invariant_in(loop, value) && !any_node(value, [&](const Expr* node) {
           return node->op == Op::deref || node->op == Op::call || node->op == Op::builtin ||
                  node->op == Op::bounded || node->is_division() ||
                  (node->variable != nullptr && usage.is_memory(node->variable));
         });
}

std::vector<Induction> inductions_of(const Stmt& loop) {
  const auto reads_memory = [](const Expr* node) {
    return node->op == Op::deref || node->op == Op::call ||
           (node->variable != nullptr && node->variable->may_change);
  };
  std::vector<Induction> found;
  for (const Stmt& step : loop.other) {
    const std::optional<Induction> each = as_induction(step);
    if (each && stores_to(loop, each->variable) == 1 && is_invariant_in(loop, each->step) &&
        !any_node(each->step, reads_memory))
      found.push_back(*each);
  }
  return found;
}

std::vector<Variable*> carried_by(const Block& block) {
  std::unordered_set<const Variable*> seen;
  std::vector<Variable*> carried;
  for_each_statement(block, [&](const Stmt& each) {
    Variable* stored = each.target != nullptr ? root_of(each.target)->variable : each.variable;
    if (stored != nullptr && seen.insert(stored).second && each.is(Kind::assign))
      carried.push_back(stored);
  });
  return carried;
}

bool sums_floats(const Block& body) {
  std::unordered_set<const Variable*> of_one_iteration;
  for_each_statement(body, [&](const Stmt& each) { of_one_iteration.insert(each.variable); });
  return any_statement(body, [&](const Stmt& each) {
    return each.is(Kind::assign) && is_made_of_floats(each.target->type) &&
           !of_one_iteration.contains(root_of(each.target)->variable) &&
           any_node(each.value, [&](const Expr* node) { return same(node, each.target); });
  });
}

bool is_long_loop(const Stmt& statement) {
  return statement.is(Kind::loop) && statement.loop_kind != LoopKind::unrolled;
}

bool has_long_loop(const Stmt& statement) {
  return is_long_loop(statement) || any_statement(statement.head, is_long_loop) ||
         any_statement(statement.body, is_long_loop) ||
         any_statement(statement.other, is_long_loop);
}

}  // namespace clkc::analysis
