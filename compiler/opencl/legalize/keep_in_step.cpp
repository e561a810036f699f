#include "opencl/legalize/keep_in_step.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "analysis/loops.hpp"
#include "analysis/uniformity.hpp"
#include "ir/builtins.hpp"
#include "ir/walk.hpp"

namespace clkc::opencl {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

bool may_differ_in_group(const Expr* node) {
  if (node->op == Op::builtin) {
    constexpr std::array<std::string_view, 6> shared = {
        "get_global_size", "get_group_id", "get_local_size", "get_num_groups", "max", "min"};
    return !std::ranges::contains(shared, node->builtin->name);
  }
  return node->op == Op::deref || node->op == Op::call || node->op == Op::indirect_call ||
         (node->variable != nullptr && node->variable->storage == Variable::Storage::group);
}

/// A short loop is better unrolled, which the driver does by itself.
bool gains(const Stmt& before, const Stmt& loop) {
  constexpr std::int64_t most_unrolled = 32;
  const std::optional<CountedLoop> counted = as_counted_loop(loop);
  if (!counted || !is_long_loop(loop)) return false;
  const Expr* first = first_value(before, *counted);
  const auto trips = first != nullptr ? constant_trip_count(first, *counted) : std::nullopt;
  return !trips || *trips > most_unrolled;
}

bool has_equal_trips(const Stmt& loop, const Uniformity& uniformity) {
  const auto hinders = [](const Stmt& each) {
    return each.is_jump() || each.is(Kind::fail) || is_long_loop(each);
  };
  return uniformity.is_shared(loop) && !any_statement(loop.body, hinders) &&
         !effects_of({loop}).synchronises;
}

}  // namespace

void keep_in_step(Builder& build, Kernel& kernel) {
  Block& body = kernel.item->body;
  if (!kernel.grouped || has_statement(body, Kind::goto_)) return;
  const Uniformity uniformity(body, {.varying = {std::from_range, kernel.item->parameters},
                                     .also_varies = may_differ_in_group});
  std::vector<Stmt*> loops;
  for_each_block(body, [&](Block& block) {
    bool all_arrive = false;
    for (auto [before, each] : block | std::views::pairwise) {
      const bool is_simple = before.is(Kind::declare) || before.is(Kind::assign);
      all_arrive = is_barrier(before) || (all_arrive && is_simple);
      if (all_arrive && gains(before, each) && has_equal_trips(each, uniformity))
        loops.push_back(&each);
    }
  });
  for (Stmt* loop : loops) {
    loop->body.insert(loop->body.begin(),
                      {.value = build.builtin("CLK_IN_STEP", build.types.void_type(), {})});
  }
}

}  // namespace clkc::opencl
