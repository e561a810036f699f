#include "passes/widen_row_loads.hpp"

#include <algorithm>
#include <functional>
#include <unordered_set>

#include "ir/clone.hpp"
#include "ir/walk.hpp"
#include "passes/counted_loop.hpp"
#include "passes/strides.hpp"
#include "passes/usage.hpp"

namespace clkc::passes {

using namespace ir;
using Kind = Stmt::Kind;

namespace {

/// A longer round has enough work of its own to hide its loads.
constexpr std::size_t heaviest_widened = 120;

/// The prelude's load of four such numbers, or null.
const char* loader_of(const Type* element) {
  if (element->is_floating()) return element->size == 4 ? "clk_load_floats" : "clk_load_doubles";
  return element->is_integer() && element->size == 4 ? "clk_load_ints" : nullptr;
}

/// Whether every round runs to its end, and changes nothing but variables.
bool only_reads(const Stmt& loop) {
  const auto is_unproved = [](const Expr* node) {
    return (node->op == Op::bounded && !node->proved_at_launch) || has_side_effects(node);
  };
  const auto is_plain = [](const Stmt& each) {
    return each.is(Kind::declare) || each.is(Kind::assign) || each.is(Kind::if_);
  };
  return !any_statement(loop.body, std::not_fn(is_plain)) && !any_node(loop.body, is_unproved) &&
         !any_node(loop.head, is_unproved) && !effects_of(loop.body).writes_memory;
}

class RowLoop {
 public:
  RowLoop(Builder& build, const Stmt& loop) : build_(build), loop_(loop) {
    for (Block* part : {&loop_.head, &loop_.body}) {
      build.rewrite(*part, [](const Expr* node, bool) {
        return node->op == Op::bounded ? node->operand() : node;
      });
    }
    counter_ = loop_.other.front().target;
    test_ = loop_.head.front().value;
    changing_.insert(root_of(counter_)->variable);
    for_each_statement(loop_.body, [&](const Stmt& each) { changing_.insert(stored_by(each)); });
    changing_.erase(nullptr);
  }

  /// False if the loop has no load that gains.
  bool find_rows(const Strides& strides, const Usage& usage) {
    const auto is_addressed = [&](const Variable* each) { return usage.is_memory(each); };
    if (!is_invariant(test_->operand(1)) || std::ranges::any_of(changing_, is_addressed))
      return false;
    for (const Stmt& each : loop_.body) find_rows(each.value, strides);
    return !rows_.empty();
  }

  Stmt widened() {
    const Location location = loop_.location;
    const Expr* first_is_aligned = starts_four(rows_.front());
    Stmt lead_in = loop_;
    lead_in.is_long_sum = false;
    lead_in.head.front().value = both(test_, build_.unary(Op::logical_not, first_is_aligned));

    Block loads;
    Stmt four = lead_in;
    const Expr* place = build_.variable(build_.module.add(
        Variable{.name = "part", .type = build_.types.i32(), .loop_scoped = true}));
    const Expr* others_are_aligned = build_.boolean(true);
    for (const Expr* row : rows_) {
      if (row != rows_.front()) others_are_aligned = both(others_are_aligned, starts_four(row));
      const Expr* loaded = build_.index(load_four(row, loads), place);
      build_.rewrite(four.body, [&](const Expr* node, bool is_value) {
        return is_value && node->op == Op::deref && same(node->operand(), row) ? loaded : node;
      });
    }
    four.text = "unroll";
    four.carries_floats = false;
    four.head.front().value = build_.binary(Op::less, place, build_.literal(place->type, 4));
    four.other.push_back(
        assign(place, build_.binary(Op::add, place, build_.literal(place->type, 1)), location));
    loads.push_back(declare(place->variable, build_.zero(place->type), location));
    loads.push_back(std::move(four));
    const Stmt by_fours{
        .kind = Kind::loop,
        .location = location,
        .head = {{.kind = Kind::loop_condition, .value = both(test_, has_four_left())}},
        .body = clone(build_, loads)};

    Block steps = clone(build_, Block{lead_in});
    steps.push_back(rows_.size() == 1 ? by_fours
                                      : if_then(others_are_aligned, {by_fours}, {}, location));
    return if_then(prelude("clk_reads_by_fours", build_.types.boolean(), {}), std::move(steps), {},
                   location);
  }

 private:
  [[nodiscard]] bool is_invariant(const Expr* value) const {
    return !any_node(value, [&](const Expr* node) { return changing_.contains(node->variable); });
  }

  /// Whether a number or a pointer goes up by one in each round.
  [[nodiscard]] bool counts_up(const Expr* value) const {
    if (same(value, counter_)) return true;
    if (value->op == Op::cast)
      return value->type->is_integer() && value->type->size >= 4 && counts_up(value->operand());
    if (value->op != Op::add && value->op != Op::pointer_add && value->op != Op::subtract)
      return false;
    return (counts_up(value->operand(0)) && is_invariant(value->operand(1))) ||
           (value->op != Op::subtract && is_invariant(value->operand(0)) &&
            counts_up(value->operand(1)));
  }

  /// Two rows can be loaded together only if they line up, as they do under one index.
  [[nodiscard]] bool lines_up(const Expr* row) const {
    if (rows_.empty()) return true;
    const Expr* first = rows_.front();
    return row->op == Op::pointer_add && first->op == Op::pointer_add &&
           same(row->operand(1), first->operand(1)) &&
           std::ranges::none_of(rows_, [&](const Expr* known) { return same(known, row); });
  }

  /// Leaves alone what is evaluated only sometimes.
  void find_rows(const Expr* node, const Strides& strides) {
    if (node == nullptr || node->op == Op::address) return;
    const Expr* pointer = node->op == Op::deref ? node->operand() : nullptr;
    if (pointer != nullptr && pointer->type->space == Space::global &&
        loader_of(node->type) != nullptr && node->type == pointer->type->element &&
        strides.of(pointer) > 1 && counts_up(pointer) && lines_up(pointer))
      rows_.push_back(pointer);
    for (std::size_t i = 0; i < (node->is_conditional() ? 1 : node->operands.size()); ++i)
      find_rows(node->operand(i), strides);
  }

  const Expr* both(const Expr* a, const Expr* b) { return build_.binary(Op::logical_and, a, b); }

  const Expr* prelude(const char* name, const Type* result, std::vector<const Expr*> arguments) {
    return build_.builtin(build_.module.add(Builtin{name}), result, std::move(arguments));
  }

  const Expr* starts_four(const Expr* row) {
    return prelude("clk_starts_four", build_.types.boolean(), {row});
  }

  /// Where the loop's own test holds.
  const Expr* has_four_left() {
    const Expr* limit = test_->operand(1);
    const Type* count_type = counter_->type->size == 4 && counter_->type->is_signed
                                 ? build_.types.u32()
                             : counter_->type->size == 4 ? counter_->type
                                                         : build_.types.u64();
    const Expr* left = counter_->type->is_pointer()
                           ? build_.pointer_difference(limit, counter_)
                           : build_.binary(Op::subtract, build_.cast(count_type, limit),
                                           build_.cast(count_type, counter_));
    return build_.binary(Op::greater, left,
                         build_.literal(left->type, test_->op == Op::less_equal ? 2 : 3));
  }

  /// Gives the array that they land in.
  const Expr* load_four(const Expr* row, Block& out) {
    const Type* element = row->type->element;
    const Expr* four =
        build_.variable(build_.module.temporary(build_.types.array(element, 4), "four"));
    const Builtin* loader = build_.module.add(
        Builtin{.name = loader_of(element), .pure = false, .written_arguments = 1});
    const Expr* to =
        build_.module.add(Expr{.op = Op::address,
                               .type = build_.types.pointer(element, Space::private_),
                               .operands = {build_.index(four, build_.zero(build_.types.i32()))}});
    out.push_back(declare(four->variable, nullptr, loop_.location));
    out.push_back({.kind = Kind::evaluate,
                   .location = loop_.location,
                   .value = build_.builtin(loader, build_.types.void_type(), {to, row})});
    return four;
  }

  Builder& build_;
  Stmt loop_;  // without its checks
  const Expr* counter_;
  const Expr* test_;
  std::unordered_set<const Variable*> changing_;
  std::vector<const Expr*> rows_;  // pointers to the elements of this round
};

void widen(Builder& build, Function& function, const Strides& strides) {
  const Usage usage(function.body);
  for_each_block(function.body, [&](Block& block) {
    for (auto each = block.begin(); each != block.end(); ++each) {
      const std::optional<CountedLoop> counted = as_counted_loop(*each);
      if (!counted || counted->counter->type->size < 4 || !each->text.empty() ||
          weight_of(each->body) > heaviest_widened || !only_reads(*each))
        continue;
      RowLoop loop(build, *each);
      if (loop.find_rows(strides, usage)) each = block.insert(each, loop.widened()) + 1;
    }
  });
}

}  // namespace

void widen_row_loads(Builder& build) {
  std::unordered_set<const Function*> done;
  for (const Kernel& kernel : build.module.kernels) {
    if (kernel.grouped) continue;
    const std::vector<Function*> functions = reachable_functions({kernel.item});
    const Strides strides(functions, kernel.item->parameters[kernel.rank - 1]);
    for (Function* function : functions) {
      if (done.insert(function).second) widen(build, *function, strides);
    }
  }
}

}  // namespace clkc::passes
