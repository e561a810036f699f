#include "schedule/interior.hpp"

#include <algorithm>

#include "analysis/loops.hpp"
#include "analysis/usage.hpp"
#include "ir/constants.hpp"
#include "ir/walk.hpp"
#include "schedule/normalise_loops.hpp"
#include "schedule/remove_branches.hpp"
#include "schedule/speculation.hpp"
#include "schedule/unroll_lookups.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;

namespace {

constexpr int narrowest_edge = 2;
constexpr std::size_t most_conditions = 32;
constexpr std::uint32_t heaviest_condition = 2000;

/// The item itself may not get as far as its divisions.
const Expr* with_safe_divisors(Builder& build, const Expr* condition) {
  Value are_positive(build, build.boolean(true));
  std::vector<const Expr*> seen;
  build.rewrite(condition, true, [&](const Expr* node, bool) {
    const auto is_it = [&](const Expr* known) { return same(known, node->operand(1)); };
    if (node->is_division() && node->type->is_integer() && std::ranges::none_of(seen, is_it))
      are_positive = are_positive && Value(build, seen.emplace_back(node->operand(1))) > 0;
    return node;
  });
  return are_positive && condition;
}

template <class Code>
std::size_t accesses_in(const Code& code) {
  std::size_t count = 0;
  for_each_node(code, [&](const Expr* node) { count += is_global_access(node) ? 1 : 0; });
  return count;
}

/// A guess at `index test end` in the interior. A size that is not known may be either end.
bool outcome_inside(Op test, const Expr* end, bool if_unknown) {
  if (test == Op::equal || test == Op::not_equal) return test == Op::not_equal;
  if (!end->is_literal()) return if_unknown;
  return (test == Op::greater || test == Op::greater_equal) ==
         (end->signed_value() < Interior::shortest_row / 4);
}

}  // namespace

Interior::Interior(Table& table, const Function& nest)
    : flat(with_lookups_unrolled(table.build, nest)),
      build_(table.build),
      kernel_(table.kernel),
      first_(build_.module.add(Variable{.name = index_->name + "_inside", .type = index_->type})),
      last_(build_.module.add(Variable{.name = index_->name + "_last", .type = index_->type})) {
  write_out_indexes(build_, forms_, flat);
  find_counters();
  build_.rewrite(flat.body, [&](const Expr* node, bool) {
    const Expr* formula = node->op == Op::pointer_add ? forms_.of(node->operand(1)) : nullptr;
    return formula != nullptr ? build_.with_operands(node, {node->operand(), straightened(formula)})
                              : node;
  });
  const bool has_own_ends = straighten_loop_ends();
  const std::size_t without_guards = conditions_.size();
  settle_guards(index_);
  // Rows at the other edges then lose their interior, but a few branches would cost all rows
  // theirs.
  for (std::size_t d = 0; d + 1 < indexes_.size() && conditions_.size() > without_guards; ++d)
    settle_guards(indexes_[d]);
  has_fewer_branches_ = remove_own_branches();
  flat.parameters.insert(flat.parameters.begin(), first_);
  tidy_nest(build_, flat);
  if (!has_own_ends) return;
  normalise_loops(build_, kernel_, flat);
  tidy_nest(build_, flat);
}

void Interior::find_counters() {
  const auto shared = [&](const Expr* end) {
    const Expr* formula = end != nullptr ? forms_.of(end) : nullptr;
    return formula != nullptr && is_harmless(formula) && !any_node(formula, is_own) ? formula
                                                                                    : nullptr;
  };
  for_each_block(flat.body, [&](const Block& block) {
    for (std::size_t at = 1; at < block.size(); ++at) {
      const std::optional<CountedLoop> loop = as_counted_loop(block[at]);
      const Expr* first = loop ? shared(first_value(block[at - 1], *loop)) : nullptr;
      const Expr* limit = first != nullptr ? shared(loop->limit) : nullptr;
      if (limit == nullptr || !limit->type->is_integer() ||
          (loop->test != Op::less && is_long_loop(block[at])))
        continue;
      loops_.push_back({loop->counter->variable, first,
                        Value(build_, limit) + (loop->test == Op::less_equal ? 1 : 0)});
    }
  });
}

/// -1, 0 or 1, if the value rises by that with the index, which is the last by default.
std::optional<std::int64_t> Interior::slope_of(const Expr* value, Variable* index) {
  const auto parts = value->type->is_integer() && value->type->size >= 4
                         ? terms_.linear_in(terms_.of(value), index != nullptr ? index : index_)
                         : std::nullopt;
  const std::optional<std::int64_t> slope = parts ? parts->factor.constant() : std::nullopt;
  return slope && *slope >= -1 && *slope <= 1 ? slope : std::nullopt;
}

Value Interior::at(Variable* end, const Expr* value) const {
  return {build_, substituted(build_, value, index_, build_.variable(end))};
}

/// Whether nothing in it has wrapped between the two ends.
Value Interior::rises_evenly(const Expr* value) const {
  const Value length = Value(build_, build_.variable(last_)) - build_.variable(first_);
  return at(first_, value) <= at(last_, value) &&
         (at(last_, value).as(build_.types.i64()) - at(first_, value)).equals(length);
}

/// Whether its sides stand to each other at one end as they do at the other.
Value Interior::keeps_order(const Expr* comparison) const {
  const auto agrees = [&](Op order) {
    const Expr* side = build_.binary(order, comparison->operand(0), comparison->operand(1));
    return at(first_, side).equals(at(last_, side));
  };
  return agrees(Op::less) && agrees(Op::greater);
}

/// What must hold for a remainder or a choice to count up from end to end. Null if it cannot.
const Expr* Interior::condition_for(const Expr* node) {
  if (node->op == Op::remainder) {
    const Expr* divisor = node->operand(1);
    if (slope_of(node->operand()) != 1 || mentions(divisor, index_) ||
        (divisor->is_literal() && divisor->bits < shortest_row))
      return nullptr;
    return at(first_, node->operand()) >= 0 && rises_evenly(node->operand()) && rises_evenly(node);
  }
  const Expr* test = node->op == Op::select ? node->operand() : nullptr;
  if (test == nullptr || !test->is_comparison() ||
      (slope_of(node->operand(1)) != 1 && slope_of(node->operand(2)) != 1))
    return nullptr;
  Value holds(build_, build_.boolean(true));
  std::vector<const Expr*> seen;
  for (const Expr* part :
       {test->operand(0), test->operand(1), node->operand(1), node->operand(2)}) {
    const std::optional<std::int64_t> slope = slope_of(part);
    // A mirror image is never the choice, or the whole would not rise.
    if (slope == -1 && part != test->operand(0) && part != test->operand(1)) continue;
    if (!slope || slope == -1 || (slope == 0 && mentions(part, index_))) return nullptr;
    const auto is_it = [&](const Expr* known) { return same(known, part); };
    if (slope == 1 && std::ranges::none_of(seen, is_it))
      holds = holds && rises_evenly(seen.emplace_back(part));
  }
  return holds && keeps_order(test) && rises_evenly(node);
}

bool Interior::can_try(const Expr* formula) const {
  return formula != nullptr && !any_node(formula, [&](const Expr* node) {
           return (forms_.is_counter(node->variable) &&
                   std::ranges::count(loops_, node->variable, &NormalLoop::counter) == 0) ||
                  node->op == Op::call || node->op == Op::index || node->op == Op::deref;
         });
}

bool Interior::has_condition(const Expr* condition) const {
  return std::ranges::any_of(conditions_,
                             [&](const Expr* known) { return same(known, condition); });
}

bool Interior::add_condition(const Expr* condition) {
  if (condition == nullptr || condition->weight > heaviest_condition) return false;
  if (has_condition(condition)) return true;
  if (conditions_.size() >= most_conditions) return false;
  conditions_.push_back(condition);
  return true;
}

const Expr* Interior::straightened(const Expr* formula) {
  if (!can_try(formula)) return formula;
  return build_.rewrite(formula, true, [&](const Expr* node, bool) -> const Expr* {
    if (!node->type->is_integer() || !mentions(node, index_) || !add_condition(condition_for(node)))
      return node;
    return at(first_, node) + (Value(build_, build_.variable(index_)) - build_.variable(first_));
  });
}

/// The same for a choice of which all items take the arm that does not move.
const Expr* Interior::levelled(const Expr* formula) {
  if (!can_try(formula)) return formula;
  return build_.rewrite(formula, true, [&](const Expr* node, bool) -> const Expr* {
    const Expr* test = node->op == Op::select ? node->operand() : nullptr;
    if (test == nullptr || !test->is_comparison()) return node;
    const bool is_first = !mentions(node->operand(1), index_);
    const bool is_left = mentions(test->operand(0), index_);
    const Expr* moving = test->operand(is_left ? 0 : 1);
    if (is_first != mentions(node->operand(2), index_) || slope_of(moving) != 1 ||
        mentions(test->operand(is_left ? 1 : 0), index_))
      return node;
    const Value outcome = is_first ? at(first_, test) : !at(first_, test);
    return add_condition(rises_evenly(moving) && keeps_order(test) && outcome)
               ? node->operand(is_first ? 1 : 2)
               : node;
  });
}

/// A window that is cut off at the row's ends has the same length for all items between them. Its
/// counter is a place in the row, or an offset from the item's own.
bool Interior::straighten_loop_ends() {
  bool changed = false;
  for_each_block(flat.body, [&](Block& block) {
    for (Stmt& loop : block) {
      const std::optional<NormalLoop> ends = as_normal_loop(block, loop);
      const Expr* first = ends && is_long_loop(loop) ? forms_.of(ends->first) : nullptr;
      const Expr* limit = first != nullptr ? forms_.of(ends->limit) : nullptr;
      if (limit == nullptr) continue;
      const bool is_offset = any_node(loop.body, [&](const Expr* node) {
        return node->op == Op::pointer_add && mentions(node, ends->counter) &&
               mentions(node, index_);
      });
      if (!is_offset && (!mentions(first, index_) || !mentions(limit, index_))) continue;
      const Expr* new_first = is_offset ? levelled(first) : straightened(first);
      const Expr* new_limit = is_offset ? levelled(limit) : straightened(limit);
      if (same(new_first, first) && same(new_limit, limit)) continue;
      (&loop - 1)->value = new_first;
      loop.head.front().value = Value(build_, build_.variable(ends->counter)) < new_limit;
      changed = true;
    }
  });
  return changed;
}

/// The test, with a guess for each comparison that looks for an end of the index. One with a
/// counter or another index on its far side more likely looks for a diagonal. `wanted` is the
/// outcome with which the item does more.
const Expr* Interior::settled(const Expr* test, bool wanted, Variable* index) {
  if (test->op == Op::logical_and || test->op == Op::logical_or || test->op == Op::logical_not) {
    std::vector<const Expr*> operands = test->operands;
    for (const Expr*& each : operands)
      each = settled(each, wanted != (test->op == Op::logical_not), index);
    return build_.refold(test, std::move(operands));
  }
  const Expr* formula = forms_.of(test);
  if (!can_try(formula) || !mentions(formula, index)) return test;
  if (test->op == Op::variable && formula->op != Op::variable)
    return settled(formula, wanted, index);
  if (!formula->is_comparison()) return test;
  const bool is_left = mentions(formula->operand(0), index);
  const Expr* moving = formula->operand(is_left ? 0 : 1);
  const Expr* end = formula->operand(is_left ? 1 : 0);
  if (slope_of(moving, index) != 1 || any_node(end, is_own) ||
      (index != index_ && mentions(moving, index_)))
    return test;
  const Expr* outcome = build_.boolean(
      outcome_inside(is_left ? formula->op : mirrored_comparison(formula->op), end, wanted));
  Value holds = outcome->bits != 0 ? at(first_, formula) : !at(first_, formula);
  if (index == index_) holds = rises_evenly(moving) && keeps_order(formula) && holds;
  return add_condition(holds) ? outcome : test;
}

void Interior::settle_guards(Variable* index) {
  for_each_block(flat.body, [&](Block& block) {
    Block rest;
    for (Stmt& each : block) {
      const std::size_t then = accesses_in(each.body);
      const std::size_t otherwise = accesses_in(each.other);
      if (each.is(Stmt::Kind::if_) && then + otherwise != 0 &&
          (index == index_ || !has_long_loop(each)))
        each.value = settled(each.value, then >= otherwise, index);
      if (each.is(Stmt::Kind::if_) && each.value->is_literal()) {
        std::ranges::move(each.value->bits != 0 ? each.body : each.other, std::back_inserter(rest));
      } else {
        rest.push_back(std::move(each));
      }
    }
    block = std::move(rest);
  });
  build_.rewrite(flat.body, [&](const Expr* node, bool) {
    if (!node->is_conditional() || accesses_in(node) == accesses_in(node->operand())) return node;
    std::vector<const Expr*> operands = node->operands;
    const bool wanted = node->op == Op::select
                            ? accesses_in(operands[1]) >= accesses_in(operands[2])
                            : node->op == Op::logical_and;
    operands.front() = settled(operands.front(), wanted, index);
    return build_.refold(node, std::move(operands));
  });
}

/// What must hold for each item's load to be inside its range. Null if that cannot be told.
const Expr* Interior::condition_to_load(const Expr* load) {
  const Expr* root = root_of(load);
  const Expr* pointer = root->op == Op::deref ? forms_.of(root->operand()) : nullptr;
  if (!can_try(pointer) || !has_constant_parts(load) || pointer->op != Op::pointer_add ||
      pointer->operand()->op != Op::variable || !is_harmless(pointer))
    return nullptr;
  const Argument* range = forms_.range_of(pointer);
  const Expr* index = pointer->operand(1);
  const bool moves = mentions(index, index_);
  if (range == nullptr || range->size == nullptr || (moves && slope_of(index) != 1)) return nullptr;
  const Value size(build_, build_.variable(range->size));
  return moves ? rises_evenly(index) && size > at(first_, index) && size > at(last_, index)
               : size > index;
}

bool Interior::remove_own_branches() {
  constexpr std::size_t room_for_one_branch = 8;
  const auto can_be_sure = [&](const Expr* load) {
    return conditions_.size() + room_for_one_branch <= most_conditions &&
           condition_to_load(load) != nullptr;
  };
  const auto make_sure = [&](const Expr* load) {
    const Expr* condition = condition_to_load(load);
    if (!has_condition(condition)) conditions_.push_back(condition);
    return load_through(build_, load, forms_.of(root_of(load)->operand()));
  };
  return remove_branches(build_, flat, {can_be_sure, make_sure});
}

/// For each value of the counters in it.
void Interior::require(Writer& out, Value holds, const Expr* condition) const {
  for (const auto& [counter, first, limit] : loops_) {
    if (counter == nullptr || !mentions(condition, counter)) continue;
    out.count(counter->name, out.of(first), limit, LoopKind::serial, [&](Value value) {
      require(out, holds, substituted(build_, condition, counter, value));
    });
    return;
  }
  out.set(holds, holds && with_safe_divisors(build_, condition));
}

void Interior::write_row(Writer& out, const Point& at, Value end, const Run& inside,
                         const Run& outside) const {
  const Value start = at.back();
  if (conditions_.empty()) return inside(start, end);
  const Value from = out.let("inside", end);
  const Value to = out.let("outside", end);
  const Value edge = out.let("edge", out.number(narrowest_edge).as(end->type));
  out.loop(from.equals(to) && edge < (end - start) / 4, [&] {
    for (std::size_t d = 0; d + 1 < at.size(); ++d) out.let(indexes_[d], at[d]);
    out.let(first_, start + edge);
    out.let(last_, end - edge - 1);
    const Value holds = out.let("counts_up", build_.boolean(true));
    for (const Expr* condition : conditions_) require(out, holds, condition);
    out.when(holds, [&] { out.set(from, start + edge), out.set(to, end - edge); });
    out.set(edge, edge * 2);
  });
  inside(from, to);
  out.count("side", out.number(0), out.number(2), LoopKind::serial, [&](Value side) {
    const Value first = out.let("from", side.equals(0).choose(start, to));
    outside(first, out.let("to", side.equals(0).choose(from, end)));
  });
}

}  // namespace clkc::schedule
