#include "passes/checks/hoist_loop_checks.hpp"

#include <algorithm>
#include <unordered_set>

#include "analysis/loops.hpp"
#include "ir/walk.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

/// A longer round has enough work of its own to hide a load.
constexpr std::size_t heaviest_overlapped = 160;
constexpr std::uint64_t largest_saved = 32;

/// Of the form `for (; counter < limit; ++counter)`, or with `!=` between pointers, and with only
/// declarations, branches and stores to variables inside.
bool is_simple(const Stmt& loop) {
  const std::optional<CountedLoop> counted = as_counted_loop(loop);
  return counted && counted->counter->op == Op::variable &&
         (counted->test == Op::less ||
          (counted->test == Op::not_equal && counted->counter->type->is_pointer())) &&
         !effects_of(loop.body).writes_memory && !any_node(loop.body, has_side_effects) &&
         !any_statement(loop.body, [](const Stmt& each) {
           return !each.is(Kind::declare) && !each.is(Kind::assign) && !each.is(Kind::if_);
         });
}

/// Whether a zero in place of a bad load could make this do harm.
bool needs_true_values(const Expr* node) {
  if (node->is_division()) return node->type->is_integer() && !node->operand(1)->is_literal();
  if (node->op == Op::index || node->op == Op::pointer_add)
    return node->operand(1)->op != Op::bounded && !node->operand(1)->is_literal();
  return node->op == Op::call;
}

class Hoister {
 public:
  Hoister(Builder& build, const Function& function, Stmt& loop) : build_(build), loop_(loop) {
    counter_ = loop.other.front().target;
    changing_.insert(counter_->variable);
    for_each_statement(loop.body, [&](const Stmt& each) { changing_.insert(stored_by(each)); });
    changing_.erase(nullptr);
    is_addressed_ = any_node(function.body, [&](const Expr* node) {
      return node->op == Op::address && changing_.contains(root_of(node->operand())->variable);
    });
  }

  void run(Block& out) {
    const Expr*& test = loop_.head.front().value;
    if (is_addressed_ || !is_invariant(test->operand(1))) return;
    const Location location = loop_.location;
    const Expr* limit = test->operand(1);
    if (any_node(limit, [](const Expr* node) { return node->op == Op::bounded; })) {
      Variable* saved = build_.module.temporary(limit->type, counter_->variable->name + "_end");
      out.push_back(declare(saved, limit, location));
      limit = build_.variable(saved);
      test = build_.with_operands(test, {counter_, limit});
    }
    limit_ = limit;
    const auto is_large = [](const Variable* each) { return each->type->size > largest_saved; };
    const bool could_run_on = weight_of(loop_.body) <= heaviest_overlapped &&
                              !any_node(loop_.body, needs_true_values) &&
                              std::ranges::none_of(carried_by(loop_.body), is_large) &&
                              !any_statement(loop_.body, [](const Stmt& each) {
                                return each.value != nullptr && each.value->type->holds_pointers;
                              });
    for (const Stmt& each : loop_.body) find_counter_checks(each.value);
    build_.rewrite(loop_.body, [&](const Expr* node, bool) {
      return is_hoisted(node) ? node->operand() : node;
    });
    loop_.is_tried_first = could_run_on && any_node(loop_.body, is_unproved);
    if (!checks_.empty()) out.push_back(if_then(test, std::move(checks_), {}, location));
  }

 private:
  [[nodiscard]] bool is_invariant(const Expr* value) const {
    return !any_node(value, [&](const Expr* node) { return changing_.contains(node->variable); });
  }

  /// The check as the last iteration makes it, if its element moves with the counter; else null.
  const Expr* at_last(const Expr* check) {
    std::vector<const Expr*> operands = check->operands;
    const Expr* index = operands[0];
    const Expr* origin = operands.size() > 2 ? operands[2] : nullptr;
    if (!is_invariant(operands[1])) return nullptr;
    if (same(index->op == Op::cast ? index->operand() : index, counter_) && is_invariant(origin)) {
      operands[0] = build_.cast(
          index->type, build_.binary(Op::subtract, limit_, build_.literal(limit_->type, 1)));
    } else if (origin != nullptr && origin->op == Op::pointer_difference && index->is_literal(0) &&
               same(origin->operand(0), counter_) && is_invariant(origin->operand(1))) {
      // A pointer that starts past its limit runs off the end.
      const Expr* end = build_.with_operands(origin, {limit_, origin->operand(1)});
      operands[2] = build_.select(build_.binary(Op::less, counter_, limit_),
                                  build_.binary(Op::subtract, end, build_.literal(end->type, 1)),
                                  build_.cast(end->type, operands[1]));
    } else {
      return nullptr;
    }
    return build_.with_operands(check, std::move(operands));
  }

  [[nodiscard]] bool is_hoisted(const Expr* node) const {
    return std::ranges::any_of(hoisted_, [&](const Expr* known) { return same(known, node); });
  }

  /// Leaves alone what is evaluated only sometimes.
  void find_counter_checks(const Expr* node) {
    if (node == nullptr || is_hoisted(node)) return;
    if (const Expr* last = is_unproved(node) ? at_last(node) : nullptr) {
      for (const Expr* check : {node, last})
        checks_.push_back({.kind = Kind::evaluate, .location = loop_.location, .value = check});
      return hoisted_.push_back(node);
    }
    for (std::size_t i = 0; i < (node->is_conditional() ? 1 : node->operands.size()); ++i)
      find_counter_checks(node->operand(i));
  }

  Builder& build_;
  Stmt& loop_;
  const Expr* counter_;
  const Expr* limit_ = nullptr;
  std::unordered_set<const Variable*> changing_;
  bool is_addressed_ = false;  // one of those, so that it may also change through a pointer
  std::vector<const Expr*> hoisted_;
  Block checks_;
};

}  // namespace

void hoist_loop_checks(Builder& build) {
  std::vector<Function*> items;
  for (const Kernel& kernel : build.module.kernels) {
    // An item that runs on after a fault needs each access guarded.
    if (!kernel.item->effects.synchronises)
      std::ranges::copy(kernel.top_functions(), std::back_inserter(items));
  }
  for (Function* function : reachable_functions(items)) {
    for_each_block(function->body, [&](Block& block) {
      for (std::size_t i = 0; i < block.size(); ++i) {
        if (!block[i].is(Kind::loop) || !is_simple(block[i]) ||
            !any_node(block[i].body, is_unproved))
          continue;
        Block before;
        Hoister(build, *function, block[i]).run(before);
        block.insert(block.begin() + static_cast<std::ptrdiff_t>(i), before.begin(), before.end());
        i += before.size();
      }
    });
  }
}

}  // namespace clkc::passes
