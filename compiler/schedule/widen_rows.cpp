#include "schedule/widen_rows.hpp"

#include <algorithm>
#include <functional>
#include <string>
#include <unordered_set>

#include "analysis/counted_loop.hpp"
#include "analysis/strides.hpp"
#include "analysis/usage.hpp"
#include "ir/clone.hpp"
#include "ir/walk.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

/// A longer round has enough work of its own to hide its loads.
constexpr std::size_t heaviest_widened = 120;

/// Shorter rows share their cache lines with neighbouring items.
constexpr std::uint64_t shortest_widened = 16;

/// How the names of the prelude's loads and stores of four such numbers end, or null.
const char* plural_of(const Type* element) {
  if (element->is_floating()) return element->size == 4 ? "floats" : "doubles";
  return element->is_integer() && element->size == 4 ? "ints" : nullptr;
}

/// Whether every round runs to its end, in a launch that has proved its bounds.
bool runs_straight(const Stmt& loop) {
  const auto may_fail = [](const Expr* node) {
    return is_unproved(node) || has_side_effects(node);
  };
  const auto is_plain = [](const Stmt& each) {
    return each.is(Kind::declare) || each.is(Kind::assign) || each.is(Kind::if_);
  };
  return !any_statement(loop.body, std::not_fn(is_plain)) && !any_node(loop.body, may_fail) &&
         !any_node(loop.head, may_fail);
}

class RowLoop {
 public:
  RowLoop(Builder& build, Stmt loop, const Strides& strides)
      : build_(build), loop_(std::move(loop)), strides_(strides) {
    for (Block* part : {&loop_.head, &loop_.body}) build.rewrite(*part, without_check);
    loop_.is_long_sum = false;
    counter_ = loop_.other.front().target;
    test_ = loop_.head.front().value;
    changing_.insert(root_of(counter_)->variable);
    for_each_statement(loop_.body, [&](const Stmt& each) { changing_.insert(stored_by(each)); });
    changing_.erase(nullptr);
  }

  /// False if the loop has no access that gains.
  bool find_rows(const Usage& usage) {
    const auto is_addressed = [&](const Variable* each) { return usage.is_memory(each); };
    if (!is_invariant(test_->operand(1)) || std::ranges::any_of(changing_, is_addressed))
      return false;
    for (const Stmt& each : loop_.body) find_loads(each.value);
    return effects_of(loop_.body).writes_memory ? find_store() : !rows_.empty();
  }

  Stmt widened() {
    const Location location = loop_.location;
    Stmt lead_in = loop_;
    lead_in.head.front().value =
        both(test_, build_.unary(Op::logical_not, starts_four(rows_.front())));
    const Expr* others_are_aligned = build_.boolean(true);
    for (const Expr* row : rows_) {
      if (row != rows_.front()) others_are_aligned = both(others_are_aligned, starts_four(row));
    }
    const Stmt by_fours = loop_while(has_rounds_left(4), four_rounds(), {}, location);
    Block steps = clone(build_, Block{lead_in});
    steps.push_back(rows_.size() == 1 ? by_fours
                                      : if_then(others_are_aligned, {by_fours}, {}, location));
    return if_then(both(question("clk_goes_by_fours", {}), has_rounds_left(shortest_widened)),
                   std::move(steps), {}, location);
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
    const bool adds = value->op == Op::add || value->op == Op::pointer_add;
    if (!adds && value->op != Op::subtract) return false;
    return (counts_up(value->operand(0)) && is_invariant(value->operand(1))) ||
           (adds && is_invariant(value->operand(0)) && counts_up(value->operand(1)));
  }

  static bool is_among(const std::vector<const Expr*>& pointers, const Expr* pointer) {
    return std::ranges::any_of(pointers, [&](const Expr* each) { return same(each, pointer); });
  }

  /// Two rows can be taken together only if they line up, as they do under one index.
  [[nodiscard]] bool lines_up(const Expr* row) const {
    if (rows_.empty()) return true;
    const Expr* first = rows_.front();
    return row->op == Op::pointer_add && first->op == Op::pointer_add &&
           same(row->operand(1), first->operand(1)) &&
           row->type->element->size == first->type->element->size;
  }

  /// Whether the place is this round's element of a row.
  bool add_row(const Expr* place) {
    const Expr* pointer = place->op == Op::deref ? place->operand() : nullptr;
    if (pointer == nullptr || pointer->type->space != Space::global ||
        place->type != pointer->type->element || plural_of(place->type) == nullptr)
      return false;
    if (is_among(rows_, pointer)) return true;
    if (strides_.of(pointer) <= 1 || !counts_up(pointer) || !lines_up(pointer)) return false;
    rows_.push_back(pointer);
    return true;
  }

  /// Leaves alone what is evaluated only sometimes.
  void find_loads(const Expr* node) {
    if (node == nullptr || node->op == Op::address) return;
    if (add_row(node) && !is_among(loaded_, node->operand())) loaded_.push_back(node->operand());
    for (std::size_t i = 0; i < (node->is_conditional() ? 1 : node->operands.size()); ++i)
      find_loads(node->operand(i));
  }

  /// A store can wait for the next three if it ends its round, and the loop reads only rows:
  /// aligned fours either coincide or do not overlap.
  bool find_store() {
    const Stmt& last = loop_.body.back();
    const Block earlier(loop_.body.begin(), loop_.body.end() - 1);
    if (!last.is(Kind::assign) || !add_row(last.target) || effects_of(earlier).writes_memory)
      return false;
    stored_ = last.target->operand();
    const auto reads_other_memory = [&](const Expr* node) {
      if (node->op == Op::call) return node->callee->effects.reads_memory;
      if (node->op == Op::variable) return node->variable->may_change;
      return node->op == Op::deref && !is_among(loaded_, node->operand());
    };
    return !any_node(test_, reads_other_memory) && !any_node(stored_, reads_other_memory) &&
           !any_node(earlier, reads_other_memory) && !any_node(last.value, reads_other_memory);
  }

  const Expr* both(const Expr* a, const Expr* b) { return build_.binary(Op::logical_and, a, b); }

  const Expr* question(const char* name, std::vector<const Expr*> arguments) {
    return build_.builtin(build_.module.add(Builtin{name}), build_.types.boolean(),
                          std::move(arguments));
  }

  const Expr* starts_four(const Expr* row) { return question("clk_starts_four", {row}); }

  const Expr* has_rounds_left(std::uint64_t count) {
    const Expr* limit = test_->operand(1);
    const Type* type = counter_->type;
    if (type->is_integer() && type->is_signed)
      type = type->size == 4 ? build_.types.u32() : build_.types.u64();
    const Expr* left = type->is_pointer() ? build_.pointer_difference(limit, counter_)
                                          : build_.binary(Op::subtract, build_.cast(type, limit),
                                                          build_.cast(type, counter_));
    const std::uint64_t least = test_->op == Op::less_equal ? count - 1 : count;
    return both(test_, build_.binary(Op::greater_equal, left, build_.literal(left->type, least)));
  }

  const Expr* declare_four(const Expr* row, const char* name, Block& out) {
    Variable* four = build_.module.temporary(build_.types.array(row->type->element, 4), name);
    out.push_back(declare(four, nullptr, loop_.location));
    return build_.variable(four);
  }

  Stmt transfer(const std::string& verb, const Expr* to, const Expr* from) {
    const Builtin* builtin =
        build_.module.add(Builtin{.name = "clk_" + verb + "_" + plural_of(to->type->element),
                                  .pure = false,
                                  .written_arguments = 1});
    return {.kind = Kind::evaluate,
            .location = loop_.location,
            .value = build_.builtin(builtin, build_.types.void_type(), {to, from})};
  }

  const Expr* start_of(const Expr* four) {
    const Expr* first = build_.index(four, build_.zero(build_.types.i32()));
    return build_.module.add(Expr{.op = Op::address,
                                  .type = build_.types.pointer(first->type, Space::private_),
                                  .operands = {first}});
  }

  Block four_rounds() {
    const Location location = loop_.location;
    const Type* part_type = build_.types.i32();
    const Expr* part = build_.variable(
        build_.module.add(Variable{.name = "part", .type = part_type, .loop_scoped = true}));
    Block out;
    Block after;
    Stmt rounds = loop_;
    for (const Expr* row : loaded_) {
      const Expr* four = declare_four(row, "loaded", out);
      out.push_back(transfer("load", start_of(four), row));
      build_.rewrite(rounds.body, [&](const Expr* node, bool is_value) {
        const bool is_load = is_value && node->op == Op::deref && same(node->operand(), row);
        return is_load ? build_.index(four, part) : node;
      });
    }
    if (stored_ != nullptr) {
      const Expr* four = declare_four(stored_, "results", out);
      Variable* place = build_.module.temporary(stored_->type, "place");
      out.push_back(declare(place, stored_, location));
      rounds.body.back().target = build_.index(four, part);
      after.push_back(transfer("store", build_.variable(place), start_of(four)));
    }
    rounds.text = "unroll";
    rounds.carries_floats = false;
    rounds.head.front().value = build_.binary(Op::less, part, build_.literal(part_type, 4));
    rounds.other.push_back(
        assign(part, build_.binary(Op::add, part, build_.literal(part_type, 1)), location));
    out.push_back(declare(part->variable, build_.zero(part_type), location));
    out.push_back(std::move(rounds));
    out.insert(out.end(), after.begin(), after.end());
    return clone(build_, out);
  }

  Builder& build_;
  Stmt loop_;  // without its checks
  const Strides& strides_;
  const Expr* counter_;
  const Expr* test_;
  std::unordered_set<const Variable*> changing_;

  // Pointers to this round's elements.
  std::vector<const Expr*> rows_;
  std::vector<const Expr*> loaded_;
  const Expr* stored_ = nullptr;
};

/// Gives the loops that it widened.
std::vector<Location> widen(Builder& build, Function& function, const Strides& strides) {
  std::vector<Location> widened;
  const Usage usage(function.body);
  for_each_block(function.body, [&](Block& block) {
    for (auto each = block.begin(); each != block.end(); ++each) {
      const std::optional<CountedLoop> counted = as_counted_loop(*each);
      if (!counted || counted->counter->type->size < 4 || !each->text.empty() ||
          weight_of(each->body) > heaviest_widened || !runs_straight(*each))
        continue;
      RowLoop loop(build, *each, strides);
      if (!loop.find_rows(usage)) continue;
      widened.push_back(each->location);
      each = block.insert(each, loop.widened()) + 1;
    }
  });
  return widened;
}

}  // namespace

void widen_rows(Builder& build, Remarks& remarks) {
  std::unordered_set<const Function*> done;
  for (const Kernel& kernel : build.module.kernels) {
    if (kernel.grouped) continue;
    const std::vector<Function*> functions = reachable_functions({kernel.item});
    const Strides strides(functions, kernel.item->parameters[kernel.rank - 1]);
    for (Function* function : functions) {
      if (!done.insert(function).second) continue;
      for (const Location loop : widen(build, *function, strides))
        remarks.add(kernel, "schedule", loop, "GPUs take this loop's row four elements at a time");
    }
  }
}

}  // namespace clkc::schedule
