#include "passes/checks/hoist_loop_checks.hpp"

#include <algorithm>
#include <unordered_map>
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

/// The variables that its step moves on by one.
std::vector<const Variable*> rising_in(const Stmt& loop) {
  std::vector<const Variable*> rising;
  for (const Induction& each : inductions_of(loop)) {
    if (!each.falls && each.step->is_literal(1) && each.variable->type->size >= 4)
      rising.push_back(each.variable);
  }
  return rising;
}

/// Whether it wraps around within the length of a range.
bool is_narrow_unsigned(const Type* type) {
  return type->is_integer() && !type->is_signed && type->size < 8;
}

/// It counts up to a limit, and has only declarations, branches and stores to variables inside.
bool is_simple(const Stmt& loop) {
  const Expr* test = sole_condition(loop.head);
  return test != nullptr &&
         (test->op == Op::less || ((test->op == Op::not_equal || test->op == Op::less_equal) &&
                                   !is_narrow_unsigned(test->operand()->type))) &&
         std::ranges::count(rising_in(loop), test->operand()->variable) != 0 &&
         inductions_of(loop).size() == loop.other.size() && !effects_of(loop.body).writes_memory &&
         !any_node(loop.body, has_side_effects) && !any_statement(loop.body, [](const Stmt& each) {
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
  Hoister(Builder& build, const Function& function, Stmt& loop)
      : build_(build),
        loop_(loop),
        rising_(rising_in(loop)),
        counter_(loop.head.front().value->operand()) {
    for (const Stmt& step : loop.other) changing_.insert(stored_by(step));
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
    const bool could_run_on = loop_.other.size() == 1 &&
                              weight_of(loop_.body) <= heaviest_overlapped &&
                              !any_node(loop_.body, needs_true_values) &&
                              std::ranges::none_of(carried_by(loop_.body), is_large) &&
                              !any_statement(loop_.body, [](const Stmt& each) {
                                return each.value != nullptr && each.value->type->holds_pointers;
                              });
    for (const Stmt& each : loop_.body) {
      find_counter_checks(each.value);
      if (each.is(Kind::declare) && each.value != nullptr && stores_to(loop_, each.variable) == 1 &&
          !any_node(each.value, is_unproved) && rises(at_first(each.value)))
        names_[each.variable] = at_first(each.value);
    }
    build_.rewrite(loop_.body, [&](const Expr* node, bool) {
      return is_hoisted(node) ? node->operand() : node;
    });
    // Only a check ends a loop whose counter starts past its limit.
    const bool ends = test->op == Op::less || !checks_.empty();
    loop_.is_tried_first = could_run_on && ends && any_node(loop_.body, is_unproved);
    if (!checks_.empty()) out.push_back(if_then(test, std::move(checks_), {}, location));
  }

 private:
  [[nodiscard]] bool is_invariant(const Expr* value) const {
    return !any_node(value, [&](const Expr* node) { return changing_.contains(node->variable); });
  }

  /// The value as the first iteration finds it, in terms of what is declared before the loop.
  [[nodiscard]] const Expr* at_first(const Expr* value) const {
    return build_.rewrite(value, true, [&](const Expr* node, bool) {
      const auto named = names_.find(node->variable);
      return named != names_.end() ? named->second : node;
    });
  }

  /// Whether each iteration adds one to it, for as long as it is an index in range.
  [[nodiscard]] bool rises(const Expr* value) const {
    if (value->op == Op::variable) {
      return std::ranges::count(rising_, value->variable) != 0 &&
             (same(value, counter_) || !is_narrow_unsigned(value->type));
    }
    if (is_narrow_unsigned(value->type) || value->type->is_floating() || value->type->size < 4)
      return false;
    if (value->op == Op::cast) {
      return value->type->is_integer() && value->type->size == 8 &&
             value->operand()->type->is_integer() && rises(value->operand());
    }
    const auto is_offset = [&](int moving) {
      return rises(value->operand(moving)) && is_invariant(value->operand(1 - moving));
    };
    return value->op == Op::add
               ? is_offset(0) || is_offset(1)
               : (value->op == Op::subtract || value->op == Op::pointer_difference) && is_offset(0);
  }

  /// The check as the last iteration makes it, if its element moves with the counter; else null.
  const Expr* at_last(const Expr* check) {
    const Expr* size = check->operand(1);
    const Expr* element = checked_element(build_, check);
    if (!is_invariant(size) || !rises(element)) return nullptr;
    const Op test = loop_.head.front().value->op;
    if (test == Op::less &&
        same(element->op == Op::cast ? element->operand() : element, counter_)) {
      const Expr* last = build_.binary(Op::subtract, limit_, build_.literal(limit_->type, 1));
      return build_.with_operands(check, {build_.cast(check->type, last), size});
    }
    // A counter that starts past its limit is very far from it, and the sum must not wrap.
    const Type* wide = build_.types.u64();
    const Expr* distance = build_.distance(counter_, limit_);
    const Expr* steps =
        build_.binary(Op::subtract, distance, build_.literal(wide, test == Op::less_equal ? 0 : 1));
    const Expr* first = build_.cast(wide, element);
    const Expr* room = build_.binary(Op::subtract, build_.cast(wide, size), first);
    const Expr* last = build_.binary(Op::add, first, build_.smaller(steps, room));
    return build_.with_operands(check, {build_.cast(check->type, last), size});
  }

  [[nodiscard]] bool is_hoisted(const Expr* node) const {
    return std::ranges::any_of(hoisted_, [&](const Expr* known) { return same(known, node); });
  }

  /// Leaves alone what is evaluated only sometimes.
  void find_counter_checks(const Expr* node) {
    if (node == nullptr || is_hoisted(node)) return;
    if (const Expr* last = is_unproved(node) ? at_last(at_first(node)) : nullptr) {
      for (const Expr* check : {at_first(node), last})
        checks_.push_back({.kind = Kind::evaluate, .location = loop_.location, .value = check});
      return hoisted_.push_back(node);
    }
    for (std::size_t i = 0; i < (node->is_conditional() ? 1 : node->operands.size()); ++i)
      find_counter_checks(node->operand(i));
  }

  Builder& build_;
  Stmt& loop_;
  std::vector<const Variable*> rising_;
  std::unordered_map<const Variable*, const Expr*> names_;  // of rising values, in the body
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
