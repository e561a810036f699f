#include "schedule/lockstep_plan.hpp"

#include <algorithm>

#include "analysis/accesses.hpp"
#include "analysis/closed_forms.hpp"
#include "analysis/cost.hpp"
#include "analysis/loops.hpp"
#include "ir/clone.hpp"
#include "ir/walk.hpp"
#include "schedule/if_conversion.hpp"
#include "schedule/lockstep_prefetch.hpp"
#include "schedule/lockstep_rounds.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

constexpr std::uint64_t shortest_run = 8;

/// More would wait longer for the slowest of them.
constexpr std::uint64_t lanes_of_a_round = 64;

/// Rows that are a power of two apart compete for about this many places in a CPU's cache.
constexpr std::uint64_t rows_at_a_time = 8;

/// A core overlaps such rows by itself.
constexpr std::uint64_t longest_short_row = 32;

/// Costlier iterations make up for gathering their rows' elements into a vector.
constexpr std::size_t highest_unrolled_cost = 30;

/// Each one copies what it guards.
constexpr int most_nested_guards = 2;
constexpr int most_plans = 16;

void replace(Block& block, std::size_t at, std::size_t count, const Block& others) {
  const auto first = block.begin() + static_cast<std::ptrdiff_t>(at);
  block.insert(block.erase(first, first + static_cast<std::ptrdiff_t>(count)), others.begin(),
               others.end());
}

/// Whether what only some lanes do is cheap, since a vector does it for all.
bool branches_cheaply(const Block& block, const Uniformity& uniformity) {
  const auto is_costly = [&](const Stmt& each) {
    const bool branches = each.is(Kind::if_) || each.is(Kind::switch_);
    return (branches && uniformity.varies(each.value) &&
            cost_of(each.body) + cost_of(each.other) > highest_exact_cost) ||
           any_node(each.value, [&](const Expr* node) {
             return node->op == Op::select &&
                    cost_of(node->operand(1)) + cost_of(node->operand(2)) > highest_exact_cost;
           });
  };
  return !any_statement(block, is_costly);
}

class Planner {
 public:
  Planner(Builder& build, const Kernel& kernel, Function& flat, Lanes& lanes)
      : build_(build),
        forms_(build, kernel, flat, false),
        flat_(flat),
        lanes_(lanes),
        index_type_(lanes.lane->type) {}

  bool run() {
    const bool gains = plan(flat_.body, lanes_.all, 0);
    if (has_vectors_) lanes_.long_row = nullptr;
    return gains && !loses_ && still_stands(flat_.body, Uniformity(flat_.body, lanes_.given));
  }

 private:
  /// What one loop leaves to each lane may be what an earlier plan took as shared.
  [[nodiscard]] bool still_stands(const Block& block, const Uniformity& uniformity) const {
    const auto narrows = [&](const Stmt& each) {
      return lanes_.narrowings.contains(each.variable);
    };
    return std::ranges::all_of(block, [&](const Stmt& each) {
      return uniformity.is_shared(each)
                 ? still_stands(each.body, uniformity) && still_stands(each.other, uniformity)
                 : !any_statement({each}, narrows);
    });
  }

  /// Whether some innermost loop of the block gains.
  bool plan(Block& block, LaneRange range, int guards) {
    bool gains = false;
    for (std::size_t at = 0; at < block.size(); ++at) {
      if (!has_long_loop(block[at])) continue;
      loses_ |= --plans_left_ < 0;
      if (loses_) return false;
      const std::size_t following = block.size() - at - 1;
      gains |= plan_statement(block, at, range, guards);
      at = block.size() - following - 1;
    }
    return gains;
  }

  bool plan_statement(Block& block, std::size_t at, LaneRange range, int guards) {
    const Uniformity uniformity(flat_.body, lanes_.given);
    Stmt& statement = block[at];
    if (!uniformity.is_shared(statement)) {
      if (statement.is(Kind::loop)) return add_rounds(block, at, range);
      return statement.is(Kind::if_) && guards < most_nested_guards &&
             (split_into_runs(block, at, true, range, guards) ||
              split_into_runs(block, at, false, range, guards));
    }
    const bool is_innermost = !any_statement(statement.body, is_long_loop) &&
                              !any_statement(statement.other, is_long_loop);
    if (is_innermost) {
      loses_ |= !branches_cheaply(statement.body, uniformity);
      const std::vector<const Expr*> rows = scattered_pointers(statement.body);
      has_vectors_ |= rows.empty();
      return rows.empty() || take_few_rows(block, at, range, rows);
    }
    const bool body_gains = plan(statement.body, range, guards);
    return plan(statement.other, range, guards) || body_gains;
  }

  /// The pointers by which neighbouring lanes reach parts of global memory that are far apart.
  [[nodiscard]] std::vector<const Expr*> scattered_pointers(const Block& block) const {
    const Strides strides(flat_, flat_.parameters.back());
    std::vector<const Expr*> found;
    for_each_node(block, [&](const Expr* node) {
      const auto is_known = [&](const Expr* known) { return same(known, node->operand()); };
      if (node->op == Op::deref && strides.is_far(node) && std::ranges::none_of(found, is_known))
        found.push_back(node->operand());
    });
    return found;
  }

  const Expr* new_index(const char* name, bool counts_a_for = false) {
    return build_.variable(build_.module.add(
        Variable{.name = name, .type = index_type_, .loop_scoped = counts_a_for}));
  }

  const Expr* plus(const Expr* value, std::uint64_t amount) {
    return build_.binary(Op::add, value, build_.literal(index_type_, amount));
  }

  const Expr* both(const Expr* a, const Expr* b) { return build_.binary(Op::logical_and, a, b); }

  /// Declares `part.to`, and has only those lanes run the rest of its block.
  Stmt narrow_to(LaneRange part, const Expr* end, Location location) {
    lanes_.narrowings.emplace(part.to->variable, part);
    lanes_.given.anchors.insert(part.to->variable);
    return declare(part.to->variable, end, location);
  }

  /// Runs `body` with `from` at every `step` lanes of the range.
  Block in_steps(const Expr* from, std::uint64_t step, LaneRange range, Block body) {
    const Location location = body.back().location;
    return {declare(from->variable, range.from, location),
            loop_while(build_.binary(Op::less, from, range.to), std::move(body),
                       {assign(from, plus(from, step), location)}, location)};
  }

  bool add_rounds(Block& block, std::size_t at, LaneRange range) {
    const LaneRange part{new_index("from", true), new_index("to")};
    std::optional<Block> rounds = rounds_in_lockstep(build_, block[at], part, lanes_);
    if (!rounds) return false;
    has_vectors_ = true;
    const Expr* full = plus(part.from, lanes_of_a_round);
    const Expr* end = build_.select(build_.binary(Op::less, full, range.to), full, range.to);
    rounds->insert(rounds->begin(), narrow_to(part, end, block[at].location));
    replace(block, at, 0, in_steps(part.from, lanes_of_a_round, range, std::move(*rounds)));
    return true;
  }

  /// For a shared loop in which the lanes reach places that are far apart.
  bool take_few_rows(Block& block, std::size_t at, LaneRange range,
                     const std::vector<const Expr*>& rows) {
    const std::optional<CountedLoop> counted = as_counted_loop(block[at]);
    if (at == 0 || !counted || first_value(block[at - 1], *counted) == nullptr ||
        !block[at - 1].variable->loop_scoped) {
      loses_ = true;
      return false;
    }
    Block alone = {block[at - 1], block[at]};
    lanes_.given.varying.insert(alone.front().variable);
    const bool is_cheap = cost_of(block[at].body) <= highest_unrolled_cost;
    const bool is_short = counted->limit->is_literal() && counted->limit->bits <= longest_short_row;
    if (!sums_floats(block[at].body) || (is_cheap && is_short) ||
        !counted->counter->type->is_integer())
      return false;
    std::optional<Block> prefetches = prefetches_of(build_, rows, block[at].body);
    if (!prefetches) return false;

    const Location location = block[at].location;
    Writer out(build_, location);
    Block without_branches = block[at].body;
    if (is_cheap) without_branches = if_converted(out, forms_, without_branches);
    has_vectors_ |= !is_cheap || weight_of(without_branches) != weight_of(block[at].body);
    lanes_.long_row = forms_.of(out.of(counted->limit) - alone.front().value);
    const Expr* from = new_index("from", true);
    const Expr* full = plus(from, rows_at_a_time);
    // The hardware cannot follow several short rows at once.
    const Expr* next_full = plus(from, 2 * rows_at_a_time);
    const LaneRange next_rows{full, new_index("ahead"), LaneRange::Form::unrolled};

    const Expr* is_due = both(starts_cache_line(build_, counted->counter, rows.front()),
                              build_.binary(Op::less_equal, next_full, range.to));
    Block together = alone;
    Block& body = together.back().body;
    body = std::move(without_branches);
    body.insert(body.begin(), if_then(is_due, std::move(*prefetches), {}, location));
    together = clone(build_, together);
    Block& ahead = together.back().body.front().body;
    ahead.insert(ahead.begin(), narrow_to(next_rows, next_full, location));
    const auto form = is_cheap ? LaneRange::Form::unrolled : LaneRange::Form::short_vector;
    together.insert(together.begin(), narrow_to({from, new_index("to"), form}, full, location));
    alone.insert(alone.begin(), narrow_to({from, new_index("to")}, range.to, location));
    const Stmt choice = if_then(build_.binary(Op::less_equal, full, range.to), std::move(together),
                                std::move(alone), location);
    replace(block, at - 1, 2, in_steps(from, rows_at_a_time, range, {choice}));
    return true;
  }

  /// Tries lockstep for the branch that the guard takes when its test gives `outcome`.
  bool split_into_runs(Block& block, std::size_t at, bool outcome, LaneRange range, int guards) {
    const Stmt guard = block[at];
    const Block& branch = outcome ? guard.body : guard.other;
    if (!any_statement(branch, is_long_loop)) return false;

    const Location location = guard.location;
    const Type* flag_type = build_.types.i32();
    Variable* outcomes =
        build_.module.temporary(build_.types.array(flag_type, most_lanes), "passes");
    lanes_.given.tallies.insert(outcomes);
    const auto outcome_at = [&](const Expr* lane) {
      return build_.index(build_.variable(outcomes), lane);
    };
    const Expr* own_outcome = outcome_at(build_.variable(lanes_.lane));
    const LaneRange run{new_index("from", true), new_index("to")};
    const Expr* run_goes_on =
        both(build_.binary(Op::less, run.to, range.to),
             build_.binary(Op::equal, outcome_at(run.to), outcome_at(run.from)));
    const Expr* gains = both(
        build_.binary(Op::equal, outcome_at(run.from), build_.literal(flag_type, outcome ? 1 : 0)),
        build_.binary(Op::less_equal, plus(run.from, shortest_run), run.to));
    Stmt alone = guard;
    alone.value = build_.cast(guard.value->type, own_outcome);
    const Block one_run = {
        narrow_to(run, plus(run.from, 1), location),
        loop_while(run_goes_on, {assign(run.to, plus(run.to, 1), location)}, {}, location),
        if_then(gains, clone(build_, branch), {alone}, location),
        assign(run.from, run.to, location)};
    const Block runs = {
        declare(outcomes, nullptr, location),
        assign(own_outcome, build_.cast(flag_type, guard.value), location),
        declare(run.from->variable, range.from, location),
        loop_while(build_.binary(Op::less, run.from, range.to), one_run, {}, location)};

    replace(block, at, 1, runs);
    Stmt& choice = *std::ranges::find(block[at + runs.size() - 1].body, Kind::if_, &Stmt::kind);
    if (plan(choice.body, run, guards + 1)) return true;
    replace(block, at, runs.size(), {guard});
    return false;
  }

  Builder& build_;
  ClosedForms forms_;
  Function& flat_;
  Lanes& lanes_;
  const Type* index_type_;
  int plans_left_ = most_plans;
  bool has_vectors_ = false;  // or another gain that does not rest on long rows
  bool loses_ = false;        // whatever other loops gain
};

}  // namespace

bool plan_lockstep(Builder& build, const Kernel& kernel, Function& flat, Lanes& lanes) {
  return Planner(build, kernel, flat, lanes).run();
}

}  // namespace clkc::schedule
