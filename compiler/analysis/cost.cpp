#include "analysis/cost.hpp"

#include "ir/builtins.hpp"
#include "ir/walk.hpp"

namespace clkc::analysis {

using namespace ir;

namespace {

/// The prelude's own math functions are long polynomials. Past `highest_exact_cost` it follows no
/// more calls, whose number can grow exponentially with depth.
template <class Code>
std::size_t instructions_in(const Code& code) {
  constexpr std::size_t math_cost = 80;
  std::size_t cost = 0;
  for_each_node(code, [&](const Expr* node) {
    if (node->op == Op::call && cost <= highest_exact_cost)
      cost += 1 + instructions_in(node->callee->body);
    if (node->op == Op::builtin)
      cost += kind_of(*node->builtin) == BuiltinKind::instruction ? 2 : math_cost;
    if (node->is_binary()) cost += node->is_division() && !node->operand(1)->is_literal() ? 10 : 1;
  });
  return cost;
}

}  // namespace

std::size_t cost_of(const Block& block) { return instructions_in(block); }

std::size_t cost_of(const Expr* value) { return instructions_in(value); }

bool has_vector_form(const Builtin& builtin) {
  return kind_of(builtin) == BuiltinKind::instruction ||
         (builtin.pure && builtin.name.starts_with("clk_") && builtin.name != "clk_fmod");
}

bool is_light(Function& code) {
  constexpr std::size_t heaviest_light = 200;
  std::size_t weight = 0;
  for (const Function* function : reachable_functions({&code})) {
    if (has_statement(function->body, Stmt::Kind::loop)) return false;
    weight += weight_of(function->body);
    // A library's assertions repeat each other, and a launch usually proves them.
    for_each_statement(function->body, [&](const Stmt& each) {
      if (each.is(Stmt::Kind::evaluate) && each.value->op == Op::bounded)
        weight -= 1 + each.value->weight;
    });
  }
  return weight < heaviest_light;
}

}  // namespace clkc::analysis
