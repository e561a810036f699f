#include "schedule/short_loops.hpp"

#include <algorithm>

#include "analysis/accesses.hpp"
#include "analysis/loops.hpp"
#include "ir/walk.hpp"
#include "schedule/nest.hpp"
#include "schedule/writer.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

constexpr std::int64_t longest_alone = 64;
constexpr std::int64_t longest_in_a_pair = 9;
constexpr std::size_t heaviest_unrolled_body = 120;

struct Candidate {
  Stmt* loop;
  const Expr* first;
  const Expr* trips;
};

class ShortLoopFinder {
 public:
  ShortLoopFinder(Table& table, Function& flat)
      : build_(table.build), flat_(flat), forms_(table.build, table.kernel, flat, false) {
    for (const Variable* index : flat.parameters) along_indexes_.emplace_back(flat, index);
  }

  /// An innermost loop and perhaps the one around it. The first that is found.
  std::vector<Candidate> find(Block& block, const Variable* outer_counter) {
    for (Stmt& each : block) {
      if (!has_long_loop(each)) continue;
      const std::optional<NormalLoop> ends = as_normal_loop(block, each);
      std::vector<Candidate> found = find(each.body, ends ? ends->counter : nullptr);
      if (found.empty() && each.is(Kind::if_)) found = find(each.other, outer_counter);
      const bool holds_others = any_statement(each.body, [&](const Stmt& inner) {
        return is_long_loop(inner) && (found.empty() || &inner != found.front().loop);
      });
      if (ends && !holds_others && each.text.empty() &&
          gains(each, *ends, outer_counter, found.empty())) {
        const Expr* first = forms_.of(ends->first);
        const Expr* limit = forms_.of(ends->limit);
        if (first != nullptr && limit != nullptr && !any_node(first, is_own) &&
            !any_node(limit, is_own))
          found.push_back({&each, first, Value(build_, limit) - first});
      }
      if (!found.empty()) return found;
    }
    return {};
  }

  /// The sizes that divide, or with `are_strides` those that multiply an index or a counter.
  std::vector<const Expr*> sizes_used(bool are_strides) const {
    std::vector<const Expr*> sizes;
    for_each_node(flat_.body, [&](const Expr* node) {
      if (!node->type->is_integer() ||
          !(are_strides ? node->op == Op::multiply : node->is_division()))
        return;
      for (std::size_t i = are_strides ? 0 : 1; i < 2; ++i) {
        const Expr* size = forms_.of(node->operand(i));
        if (size != nullptr && !size->is_literal() && !any_node(size, is_own) &&
            any_node(node->operand(1 - i), is_own))
          sizes.push_back(size);
      }
    });
    return sizes;
  }

 private:
  /// Neighbouring items meet the same elements in a window. A row of the item's own can stay in
  /// registers while an outer loop goes round.
  bool gains(const Stmt& loop, const NormalLoop& ends, const Variable* outer_counter,
             bool is_innermost) {
    if (weight_of(loop.body) > heaviest_unrolled_body + (is_innermost ? 0 : 40)) return false;
    const Strides along_loop(flat_, ends.counter);
    const Strides along_outer(flat_, outer_counter);
    return any_node(loop.body, [&](const Expr* node) {
      const std::uint64_t step = node->op == Op::deref ? along_loop.of(node) : 0;
      const auto is_in_step = [&](const Strides& items) { return items.of(node) == step; };
      const bool is_reused = is_innermost && outer_counter != nullptr &&
                             along_outer.of(node) == 0 && along_indexes_.back().of(node) != 0;
      return step != 0 && !along_loop.is_irregular(node) &&
             (is_reused || std::ranges::any_of(along_indexes_, is_in_step));
    });
  }

  Builder& build_;
  Function& flat_;
  ClosedForms forms_;
  std::vector<Strides> along_indexes_;
};

}  // namespace

ShortLoops::ShortLoops(Table& table, Function& flat) {
  ShortLoopFinder finder(table, flat);
  const std::vector<Candidate> loops = finder.find(flat.body, nullptr);
  for (const Candidate& each : loops) table.fix_sizes_in(each.trips);
  for (const Expr* divisor : finder.sizes_used(false)) table.fix_sizes_in(divisor);
  gains_ = !table.kernel.fixed_sizes.empty();
  for (const Expr* stride : finder.sizes_used(true)) table.fix_sizes_in(stride);
  has_sizes_ = !table.kernel.fixed_sizes.empty();
  gains_ |= has_sizes_ && !loops.empty();
  for (const Candidate& each : loops) {
    std::optional<Limit> limit =
        table.limit_on(each.trips, 1, loops.size() == 1 ? longest_alone : longest_in_a_pair);
    if (!limit || !gains_) break;
    limit->is_required = true;  // or the driver would unroll it all the same
    limits_.push_back(*limit);
    const bool is_always_short = limit->what == Limit::of::nothing;
    each.loop->loop_kind = is_always_short ? LoopKind::unrolled : LoopKind::unrolled_if_fixed;
  }
}

Use ShortLoops::fixed(Use use) const {
  use.name += "_fixed";
  use.needs |= needs::fixed_sizes;
  use.limits.insert(use.limits.end(), limits_.begin(), limits_.end());
  return use;
}

std::vector<Use> ShortLoops::with_fixed_sizes(const std::vector<Use>& uses) const {
  std::vector<Use> all;
  for (const Use& use : uses) {
    if (has_sizes_) all.push_back(fixed(use));
    all.push_back(use);
  }
  return all;
}

std::size_t weight_when_unrolled(const Block& block) {
  std::size_t weight = 1;
  for (const Stmt& each : block) {
    const std::size_t copies = each.loop_kind == LoopKind::unrolled_if_fixed ? 7
                               : each.loop_kind == LoopKind::unrolled        ? 4
                                                                             : 1;
    for (const Expr* part : {each.target, each.value}) weight += part != nullptr ? part->weight : 0;
    weight += copies * weight_when_unrolled(each.body) + weight_when_unrolled(each.other) - 2;
  }
  return weight;
}

}  // namespace clkc::schedule
