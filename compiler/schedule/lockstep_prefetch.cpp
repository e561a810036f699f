#include "schedule/lockstep_prefetch.hpp"

#include <algorithm>
#include <bit>
#include <ranges>
#include <unordered_set>

#include "ir/walk.hpp"

namespace clkc::schedule {

using namespace ir;

namespace {

constexpr std::uint64_t cache_line_bytes = 64;
constexpr std::uint32_t heaviest_pointer = 60;

/// With the body's declarations written out in it, as far as they are at its top level.
const Expr* written_out(Builder& build, const Expr* pointer, const Block& body) {
  for (const Stmt& each : body | std::views::reverse) {
    if (!each.is(Stmt::Kind::declare) || each.value == nullptr ||
        each.value->type->is_aggregate() || pointer->weight > heaviest_pointer)
      continue;
    pointer = build.rewrite(pointer, true, [&](const Expr* node, bool is_value) {
      return is_value && node->variable == each.variable ? each.value : node;
    });
  }
  return pointer;
}

}  // namespace

std::optional<Block> prefetches_of(Builder& build, const std::vector<const Expr*>& pointers,
                                   const Block& body) {
  std::unordered_set<const Variable*> of_one_round;
  for_each_statement(body, [&](const Stmt& each) { of_one_round.insert(each.variable); });
  const auto must_wait = [&](const Expr* node) {
    if (node->op == Op::variable) return of_one_round.contains(node->variable);
    return node->op == Op::deref || node->op == Op::index || node->op == Op::call ||
           node->is_division();
  };
  Block prefetches;
  for (const Expr* pointer : pointers) {
    pointer = written_out(build, pointer, body);
    if (any_node(pointer, must_wait)) return std::nullopt;
    prefetches.push_back(
        {.kind = Stmt::Kind::evaluate,
         .location = body.front().location,
         .value = build.builtin("clk_prefetch_global", build.types.void_type(), {pointer})});
  }
  return prefetches;
}

const Expr* starts_cache_line(Builder& build, const Expr* counter, const Expr* pointer) {
  const std::uint64_t size =
      std::clamp<std::uint64_t>(pointer->type->element->size, 1, cache_line_bytes);
  const Type* type = build.types.u32();
  const Expr* mask = build.literal(type, std::bit_floor(cache_line_bytes / size) - 1);
  return build.binary(Op::equal, build.binary(Op::bit_and, build.cast(type, counter), mask),
                      build.zero(type));
}

}  // namespace clkc::schedule
