#include "analysis/counted_loop.hpp"

#include "analysis/usage.hpp"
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

}  // namespace clkc::analysis
