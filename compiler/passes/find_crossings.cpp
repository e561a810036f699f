#include "passes/find_crossings.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "ir/walk.hpp"

namespace clkc::passes {

using namespace ir;

namespace {

/// How far values move when one of the launch's indexes counts up: 0 if they stand still, 1 by a
/// few, and one more for each large factor.
class Strides {
 public:
  Strides(const std::vector<Function*>& callees_first, const Variable* index) : known_{{index, 1}} {
    // Two rounds take a value into a function and out again.
    for (int round = 0; round < 2; ++round) {
      for (const Function* function : callees_first | std::views::reverse) follow(*function);
    }
  }

  [[nodiscard]] int of(const Expr* value) const {
    if (value == nullptr || value->op == Op::deref || value->is_comparison()) return 0;
    if (value->op == Op::variable) return lookup(value->variable);
    if (value->op == Op::call) return lookup(value->callee);
    int stride = 0;
    for (const Expr* operand : value->operands) stride = std::max(stride, of(operand));
    return stride != 0 && has_large_factor(value) ? stride + 1 : stride;
  }

 private:
  static bool has_large_factor(const Expr* value) {
    const auto is_below = [](const Expr* node, std::uint64_t limit) {
      return node->is_literal() && node->bits < limit;
    };
    if (!value->type->is_integer()) return false;
    if (value->op == Op::shift_left) return !is_below(value->operand(1), 4);
    return value->op == Op::multiply && !is_below(value->operand(0), 16) &&
           !is_below(value->operand(1), 16);
  }

  [[nodiscard]] int lookup(const void* holder) const {
    const auto found = known_.find(holder);
    return found != known_.end() ? found->second : 0;
  }

  void note(const void* holder, const Expr* value) {
    if (const int stride = of(value); stride > lookup(holder)) known_[holder] = stride;
  }

  void follow(const Function& function) {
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

  std::unordered_map<const void*, int> known_;  // of variables, and of functions' results
};

}  // namespace

void find_crossings(Kernel& kernel) {
  if (kernel.grouped || kernel.rank < 2) return;
  const std::vector<Function*> functions = reachable_functions({kernel.item});
  const Strides along_row(functions, kernel.item->parameters[kernel.rank - 1]);
  const Strides down_column(functions, kernel.item->parameters[kernel.rank - 2]);
  const bool has_loops = std::ranges::any_of(functions, [](const Function* function) {
    return any_statement(function->body,
                         [](const Stmt& each) { return each.is(Stmt::Kind::loop); });
  });
  const auto crosses = [&](const Expr* node) {
    if (node->op != Op::deref || node->operand()->type->space != Space::global) return false;
    const int along = along_row.of(node->operand());
    const int down = down_column.of(node->operand());
    // What all rows share is worth a tile only if there is much of it.
    return along > std::max(down, 1) && (down != 0 || has_loops);
  };
  kernel.crosses_rows = std::ranges::any_of(
      functions, [&](const Function* function) { return any_node(function->body, crosses); });
}

}  // namespace clkc::passes
