#include "schedule/peel_edges.hpp"

#include <algorithm>

#include "analysis/accesses.hpp"
#include "analysis/cost.hpp"
#include "ir/clone.hpp"
#include "ir/walk.hpp"
#include "schedule/interior.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;

namespace {

/// LLVM's vectors take records of up to 8 numbers apart. Longer ones they gather and scatter, which
/// is slower than no vectors unless there is much to compute.
bool avoid_gathers(Builder& build, const Kernel& kernel, Function& flat) {
  constexpr std::uint64_t longest_interleaved = 8;
  constexpr std::size_t cost_of_a_scatter = 40;
  const Strides strides(flat, flat.parameters.back());
  const auto is_scattered = [&](const Expr* place) {
    return place != nullptr && place->op == Op::deref && place->type->is_number() &&
           strides.of(place) > longest_interleaved * place->type->size;
  };
  std::size_t scatters = 0;
  for_each_statement(flat.body, [&](const Stmt& each) { scatters += is_scattered(each.target); });
  if (cost_of(flat.body) >= scatters * cost_of_a_scatter * 2) return false;
  const ClosedForms forms(build, kernel, flat, false);
  bool changed = false;
  build.rewrite(flat.body, [&](const Expr* node, bool is_value) {
    const Argument* range =
        is_value && is_scattered(node) ? forms.range_of(node->operand()) : nullptr;
    if (range == nullptr || range->written) return node;
    changed = true;
    return build.builtin("clk_load_alone", node->type, {node->operand()});
  });
  return changed;
}

}  // namespace

void add_peeled_edges(Table& table, const Function& flat) {
  Interior interior(table, flat);
  if (!avoid_gathers(table.build, table.kernel, interior.flat) && !interior.gains()) return;
  Function* const inner =
      as_item(table.build, table.kernel, clone(table.build, interior.flat), "inside");
  std::ranges::rotate(inner->parameters, inner->parameters.begin() + 1);
  Writer out(table.build, table.kernel.location);
  IndexSpace space(out, table.kernel);
  const auto write_row = [&](Point at, Value end) {
    const auto run = [&](Value from, Value to, Function* item,
                         const std::vector<const Expr*>& more) {
      Point own = at;
      out.count(space.name(space.last(), "at"), from, to, LoopKind::serial,
                [&](Value index) { own.back() = index, space.call(item, own, more); });
    };
    interior.write_row(
        out, at, end,
        [&](Value from, Value to) {
          run(from, to, inner, {from.as(inner->parameters.back()->type)});
        },
        [&](Value from, Value to) { run(from, to, table.kernel.item, {}); });
  };
  table.add(
      {.description = "run each row's interior apart, where no index wraps, clamps or is guarded",
       .code = tidied(table.build, out.block([&] { space.each_row_of_chunk(write_row); })),
       .uses = {{.name = "interior",
                 .layout = grid::chunks,
                 .limits = {extent_from(space.last(), Interior::shortest_row)}}},
       .needs = needs::distinct_ranges});
}

}  // namespace clkc::schedule
