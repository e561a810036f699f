#include "passes/simplify/rotate_loops.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "analysis/loops.hpp"
#include "analysis/usage.hpp"
#include "ir/constants.hpp"
#include "ir/walk.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

/// The test at a loop's end, with its counter on the left.
struct LastTest {
  const Expr* counter;
  Op op;
  const Expr* limit;
  std::int64_t step;
};

bool is_small_number(const Expr* node) {
  return node->is_literal() && node->type->is_integer() &&
         std::abs(node->signed_value() / 2) <= INT16_MAX;
}

/// What each iteration adds to the variable, if that is a constant; else 0.
std::int64_t step_of(const Stmt& loop, const Variable* variable) {
  if (variable == nullptr || stores_to(loop, variable) != 1) return 0;
  for (const Block* part : {&loop.other, &loop.body}) {
    for (const Stmt& each : *part) {
      const std::optional<Induction> step = as_induction(each);
      if (step && step->variable == variable && is_small_number(step->step))
        return step->falls ? -step->step->signed_value() : step->step->signed_value();
      if (is_left_by(each, Kind::continue_)) break;
    }
  }
  return 0;
}

class LoopRotator {
 public:
  LoopRotator(Builder& build, const Usage& usage, Block& block, std::size_t at)
      : build_(build), usage_(usage), block_(block), at_(at), loop_(block[at]) {}

  bool run() {
    if (!take_last_test()) return false;
    const std::optional<LastTest> test = counting_test();
    const Expr* limit = test ? limit_for(*test) : nullptr;
    if (limit == nullptr) return false;
    loop_.other.pop_back();
    loop_.head = {{.kind = Kind::loop_condition,
                   .location = loop_.location,
                   .value = build_.binary(test->op, test->counter, limit)}};
    before_.push_back(std::move(loop_));
    block_.insert(block_.erase(block_.begin() + static_cast<std::ptrdiff_t>(at_)), before_.begin(),
                  before_.end());
    return true;
  }

 private:
  /// Leaves the test as the last statement of the step, and the only one there.
  bool take_last_test() {
    Block& step = loop_.other;
    if (step.empty() && !loop_.body.empty() && !is_left_by(loop_.body, Kind::continue_)) {
      const Stmt& guard = loop_.body.back();
      if (!guard.is(Kind::if_) || !guard.other.empty() || guard.body.size() != 1 ||
          !guard.body.front().is(Kind::break_))
        return false;
      step = {{.kind = Kind::loop_condition, .value = build_.unary(Op::logical_not, guard.value)}};
      loop_.body.pop_back();
    }
    const auto is_test = [](const Stmt& each) { return each.is(Kind::loop_condition); };
    if (step.empty() || !is_test(step.back()) || std::ranges::count_if(step, is_test) != 1)
      return false;
    test_after_step();
    return step.back().value->is_comparison() && !has_jump_target(loop_.body);
  }

  /// `while (k-- != 0)` is `while (--k != -1)`.
  void test_after_step() {
    Block& step = loop_.other;
    const Expr* test = step.back().value;
    const Stmt& old = step.front();
    const std::optional<Induction> moved = step.size() == 3 ? as_induction(step[1]) : std::nullopt;
    if (!moved || !is_small_number(moved->step) || !old.is(Kind::declare) || old.value == nullptr ||
        old.value->variable != moved->variable || !test->is_comparison() ||
        test->operand(0)->variable != old.variable || !is_small_number(test->operand(1)) ||
        (test->op != Op::not_equal && !old.value->type->is_signed))
      return;
    const Op move = moved->falls ? Op::subtract : Op::add;
    step.back().value =
        build_.binary(test->op, old.value, build_.binary(move, test->operand(1), moved->step));
    step.erase(step.begin());
  }

  [[nodiscard]] std::optional<LastTest> counting_test() const {
    const Expr* test = loop_.other.back().value;
    for (const int side : {0, 1}) {
      const Expr* counter = test->operand(side);
      const Expr* limit = test->operand(1 - side);
      const std::int64_t step = step_of(loop_, counter->variable);
      if (step == 0 || counter->type->size < 4 || usage_.is_memory(counter->variable) ||
          !is_steady_in(loop_, limit, usage_))
        continue;
      const Op op = side == 0 ? test->op : mirrored_comparison(test->op);
      const bool counts_to_zero =
          op == Op::greater && limit->is_literal(0) && !limit->type->is_signed && step == -1;
      return LastTest{counter, counts_to_zero ? Op::not_equal : op, limit, step};
    }
    return std::nullopt;
  }

  /// The counter's value before the loop.
  const Expr* first_of(const Expr* counter) {
    for (std::size_t at = at_; at-- > 0;) {
      const Stmt& each = block_[at];
      const auto changes = [&](const Expr* node) {
        return node->variable != nullptr && !usage_.is_fixed(node->variable);
      };
      if (each.variable == counter->variable && each.value != nullptr &&
          is_steady_in(loop_, each.value, usage_) && !any_node(each.value, changes))
        return each.value;
      if (!each.is(Kind::declare) || each.variable == counter->variable) break;
    }
    return counter;
  }

  /// Null if there is none.
  const Expr* limit_for(const LastTest& test) {
    const Expr* first = first_of(test.counter);
    const Type* type = first->type;
    const bool may_wrap = type->is_integer() && !type->is_signed;
    const bool can_leave =
        std::ranges::any_of(std::array{Kind::break_, Kind::goto_, Kind::return_},
                            [&](Kind jump) { return is_left_by(loop_.body, jump); });
    if (test.op == Op::not_equal) {
      // One that starts at its limit runs until it overflows, which is an error.
      if (std::abs(test.step) != 1 || can_leave || (may_wrap && type->size < 8)) return nullptr;
      check_apart(test.step > 0 ? test.limit : first, test.step > 0 ? first : test.limit);
      return test.limit;
    }
    const bool rises = test.op == Op::less || test.op == Op::less_equal;
    // Otherwise the first step could overflow, or be one that the loop never takes.
    const bool can_step = is_small_number(first)
                              ? !may_wrap || (rises && first->signed_value() >= 0)
                              : !may_wrap && !can_leave;
    if (type->is_pointer() || test.op == Op::equal || rises != (test.step > 0) || !can_step)
      return nullptr;
    const int least = test.op == Op::less ? 1 : test.op == Op::greater ? -1 : 0;
    const Expr* second = build_.binary(Op::add, first, build_.literal(type, least));
    const Expr* limit =
        rises ? build_.larger(test.limit, second) : build_.smaller(test.limit, second);
    if (first != test.counter) return limit;
    Variable* kept =
        build_.module.add(Variable{.name = first->variable->name + "_end", .type = type});
    before_.push_back(declare(kept, limit, loop_.location));
    return build_.variable(kept);
  }

  void check_apart(const Expr* high, const Expr* low) {
    if (!build_.module.checks_bounds) return;
    const Expr* check =
        build_.bounded(build_.zero(build_.types.u64()), build_.distance(low, high), loop_.location);
    if (check->op == Op::bounded)
      before_.push_back({.kind = Kind::evaluate, .location = loop_.location, .value = check});
  }

  Builder& build_;
  const Usage& usage_;
  Block& block_;
  std::size_t at_;
  Stmt loop_;  // a copy, since most attempts fail halfway
  Block before_;
};

}  // namespace

bool rotate_loops(Builder& build, Function& function) {
  std::optional<Usage> usage;
  bool changed = false;
  for_each_block(function.body, [&](Block& block) {
    for (std::size_t at = 0; at < block.size(); ++at) {
      if (!block[at].is(Kind::loop) || !block[at].head.empty()) continue;
      if (!usage) usage.emplace(function.body);
      if (LoopRotator(build, *usage, block, at).run()) changed = true, usage.reset();
    }
  });
  return changed;
}

}  // namespace clkc::passes
