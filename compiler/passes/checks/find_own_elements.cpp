#include "passes/checks/find_own_elements.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "analysis/linear_index.hpp"
#include "analysis/loops.hpp"
#include "ir/walk.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;

namespace {

bool is_global_pointer(const Expr* node) {
  return node->type->is_pointer() && node->type->space == Space::global;
}

/// Whether the node may turn a pointer to one element into an access to another.
bool may_leave_element(const Expr* node) {
  const bool moves = node->op == Op::pointer_add || node->op == Op::byte_offset ||
                     node->op == Op::cast || node->op == Op::bit_cast || node->op == Op::builtin;
  return moves &&
         (is_global_pointer(node) || std::ranges::any_of(node->operands, is_global_pointer));
}

/// Follows each call of one item, and notes the index at which it enters each range.
class Subscripts {
 public:
  Subscripts(const Kernel& kernel, SymbolicBounds& bounds) : indexes_(kernel, bounds) {
    for (const Argument& argument : kernel.arguments) ranges_.insert(argument.variable);
    for_each_node(kernel.entry->body, [&](const Expr* node) { note(node->variable, {}); });
    walk(*kernel.item);
  }

  /// The index of all accesses to the range, if they have the same.
  [[nodiscard]] std::optional<LinearIndex> of(const Variable* range) const {
    const auto found = found_.find(range);
    return is_understood_ && found != found_.end() ? found->second : std::nullopt;
  }

 private:
  void walk(const Function& function) {
    for_each_statement(function.body, [&](const Stmt& statement) {
      is_understood_ &= !is_long_loop(statement) && !statement.is(Stmt::Kind::label);
      walk(statement.target);
      walk(statement.value);
    });
  }

  void walk(const Expr* node) {
    if (node == nullptr || !is_understood_) return;
    // A plain pointer is its range and an offset, so it takes two steps.
    const Expr* start = node;
    while (start->op == Op::pointer_add) start = start->operand(0);
    if (start != node && ranges_.contains(start->variable)) {
      note(start->variable, indexes_.element_of(node, start->variable));
      for (; node != start; node = node->operand(0)) walk(node->operand(1));
      return;
    }
    note(node->variable, {});
    is_understood_ = --budget_ > 0 && !may_leave_element(node) && node->op != Op::indirect_call;
    for (const Expr* operand : node->operands) walk(operand);
    if (node->op != Op::call || !is_understood_) return;
    indexes_.enter(node);
    walk(*node->callee);
  }

  void note(const Variable* range, const std::optional<LinearIndex>& index) {
    if (!ranges_.contains(range)) return;
    std::optional<LinearIndex>& known = found_.try_emplace(range, index).first->second;
    if (known != index) known.reset();
  }

  LinearIndexes indexes_;
  std::unordered_set<const Variable*> ranges_;
  std::unordered_map<const Variable*, std::optional<LinearIndex>> found_;
  int budget_ = 2000;  // of nodes; a longer kernel gains nothing from fusion
  bool is_understood_ = true;
};

}  // namespace

void find_own_elements(Kernel& kernel) {
  if (kernel.grouped || kernel.heap.is_used) return;
  SymbolicBounds bounds;
  const Subscripts subscripts(kernel, bounds);
  std::vector<Output> owned;
  for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
    const Argument& argument = kernel.arguments[i];
    const std::optional<LinearIndex> index =
        argument.kind == Argument::Kind::range ? subscripts.of(argument.variable) : std::nullopt;
    if (index) owned.push_back({i, *index});
    if (!index && argument.written) return;
  }
  std::vector<std::size_t*> needed;
  for (Output& each : owned) {
    for (std::size_t& node : each.index) needed.push_back(&node);
  }
  kernel.own_numbers = bounds.extract(needed);
  kernel.own_elements = std::move(owned);
}

}  // namespace clkc::passes
