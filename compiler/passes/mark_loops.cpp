#include "passes/mark_short_loops.hpp"

#include <optional>

#include "ir/walk.hpp"

namespace clkc::passes {

using namespace ir;
using Kind = Stmt::Kind;

namespace {

constexpr std::int64_t most_trips = 9;
constexpr std::size_t heaviest_unrolled_loop = 600;

/// Of a loop that steps by one from a number to a number, or along a whole array.
std::optional<std::int64_t> trips_of(const Stmt& start, const Stmt& loop) {
  if (!start.is(Kind::declare) || start.value == nullptr || loop.head.size() != 1 ||
      loop.other.size() != 1)
    return std::nullopt;
  const Expr* test = loop.head.front().value;
  const Expr* step = loop.other.front().value;
  if (test == nullptr || step == nullptr || !test->is_comparison() ||
      test->operand()->variable != start.variable ||
      (step->op != Op::add && step->op != Op::pointer_add) ||
      !same(step->operand(), test->operand()) || !step->operand(1)->is_literal(1)) {
    return std::nullopt;
  }
  const Expr* end = test->operand(1);
  if (end->op == Op::pointer_add && same(end->operand(), start.value) &&
      end->operand(1)->is_literal())
    return end->operand(1)->signed_value();
  if (!end->is_literal() || !start.value->is_literal() || test->op == Op::equal ||
      test->op >= Op::greater)
    return std::nullopt;
  return static_cast<std::int64_t>(end->bits - start.value->bits) +
         (test->op == Op::less_equal ? 1 : 0);
}

/// Includes the functions that it calls, which the driver inlines.
std::size_t unrolled_weight(const Block& body) {
  std::size_t weight = weight_of(body);
  for_each_statement(body, [&](const Stmt& each) {
    if (each.is(Kind::loop))
      weight += each.text == "unroll" ? 2 * weight_of(each.body) : heaviest_unrolled_loop;
  });
  for_each_node(body, [&](const Expr* node) {
    if (node->op == Op::call && weight < heaviest_unrolled_loop)
      weight += unrolled_weight(node->callee->body);
  });
  return weight;
}

}  // namespace

void mark_short_loops(Module& module) {
  for (Function* function : module.functions()) {
    for_each_block(function->body, [](Block& block) {
      for (std::size_t i = 1; i < block.size(); ++i) {
        Stmt& loop = block[i];
        if (!loop.is(Kind::loop) || !loop.text.empty()) continue;
        const std::int64_t trips = trips_of(block[i - 1], loop).value_or(0);
        if (trips < 2 || trips > most_trips || effects_of(loop.body).synchronises) continue;
        if (trips * unrolled_weight(loop.body) <= heaviest_unrolled_loop) loop.text = "unroll";
      }
    });
  }
}

}  // namespace clkc::passes
