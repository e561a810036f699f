#include "analysis/strides.hpp"

#include <algorithm>
#include <ranges>

#include "ir/walk.hpp"

namespace clkc::analysis {

using namespace ir;

namespace {

bool has_large_factor(const Expr* value) {
  const auto is_below = [](const Expr* node, std::uint64_t limit) {
    return node->is_literal() && node->bits < limit;
  };
  if (!value->type->is_integer()) return false;
  if (value->op == Op::shift_left) return !is_below(value->operand(1), 4);
  return value->op == Op::multiply && !is_below(value->operand(0), 16) &&
         !is_below(value->operand(1), 16);
}

}  // namespace

Strides::Strides(const std::vector<Function*>& callees_first, const Variable* index)
    : known_{{index, 1}} {
  // Two rounds take a value into a function and out again.
  for (int round = 0; round < 2; ++round) {
    for (const Function* function : callees_first | std::views::reverse) follow(*function);
  }
}

int Strides::of(const Expr* value) const {
  if (value == nullptr || value->op == Op::deref || value->is_comparison()) return 0;
  if (value->op == Op::variable) return lookup(value->variable);
  if (value->op == Op::call) return lookup(value->callee);
  int stride = 0;
  for (const Expr* operand : value->operands) stride = std::max(stride, of(operand));
  return stride != 0 && has_large_factor(value) ? stride + 1 : stride;
}

int Strides::lookup(const void* holder) const {
  const auto found = known_.find(holder);
  return found != known_.end() ? found->second : 0;
}

void Strides::note(const void* holder, const Expr* value) {
  if (const int stride = of(value); stride > lookup(holder)) known_[holder] = stride;
}

void Strides::follow(const Function& function) {
  for_each_statement(function.body, [&](const Stmt& each) {
    if (stored_by(each) != nullptr) note(stored_by(each), each.value);
    if (each.is(Stmt::Kind::return_)) note(&function, each.value);
    for (const Expr* part : {each.target, each.value}) {
      for_each_node(part, [&](const Expr* node) {
        for (std::size_t i = 0; node->op == Op::call && i < node->operands.size(); ++i)
          note(node->callee->parameters[i], node->operand(i));
      });
    }
  });
}

}  // namespace clkc::analysis
