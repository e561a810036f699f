#include "schedule/streams.hpp"

#include "analysis/closed_forms.hpp"
#include "ir/walk.hpp"
#include "schedule/flatten.hpp"
#include "schedule/index_space.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;

namespace {

constexpr std::uint64_t block_size = 256;
constexpr std::uint64_t block_alignment = 128;

/// With many loads, starting each block costs as much as streaming it saves.
bool gains_by_streams(const Kernel& kernel) {
  constexpr int most_loads = 6;
  if (kernel.outputs.empty() || !kernel.is_light || kernel.crosses_rows ||
      may_fail_when_proved(*kernel.item))
    return false;
  int loads = 0;
  for (const Function* function : reachable_functions({kernel.item})) {
    for_each_statement(function->body, [&](const Stmt& statement) {
      for_each_access(statement, [&](const Expr* place, Access access) {
        loads += access == Access::read && is_global_access(root_of(place));
      });
    });
  }
  return loads <= most_loads;
}

void write_block(Writer& out, IndexSpace& space, const Kernel& kernel, Point at, Value end) {
  Builder& build = out.build;
  const Type* u64 = build.types.u64();
  const Value next = at.back();
  std::vector<const Expr*> indexes(at.begin(), at.end());
  indexes.resize(3, out.number(0));
  const Value own = out.let("own", out.builtin("clk_own_element", u64, indexes));

  struct Staged {
    Value home;
    Value stage;
  };
  std::vector<Staged> outputs;
  for (const Output& output : kernel.outputs) {
    if (output.index != kernel.outputs.front().index) continue;
    Variable* range = kernel.arguments[output.argument].variable;
    const Value home = out.let(range->name + "_home", build.pointer_add(out.of(range), own));
    const Value stage = out.array(range->name + "_stage", range->type->element, block_size);
    stage->variable->align = block_alignment;
    // This hides the range behind a pointer by which the block's elements land in the array. A CPU
    // has only one address space.
    const auto converted = [&](const Type* type, const Expr* value) {
      return out.of(build.module.add(Expr{.op = Op::cast, .type = type, .operands = {value}}));
    };
    out.let(range, converted(range->type, converted(u64, out.start_of(stage)) -
                                              own * range->type->element->size));
    outputs.push_back({home, stage});
  }
  const Value first_home = outputs.front().home;
  const Value element_size = out.of(build.literal(u64, first_home->type->element->size));
  const Value stop = out.let(
      "stop",
      next + out.builtin("clk_block_length", build.types.u32(),
                         {first_home, element_size, (end - next).at_most(block_size).as(u64)}));
  out.count(space.name(space.last(), "at"), next, stop, LoopKind::serial,
            [&](Value index) { at.back() = index, space.call(kernel.item, at); });
  for (const auto& [home, stage] : outputs) {
    out.run("clk_stream_global", {home, out.start_of(stage),
                                  (stop - next).as(build.types.u32()) * home->type->element->size});
  }
  out.set(next, stop);
}

}  // namespace

void add_streams(Table& table) {
  if (!gains_by_streams(table.kernel)) return;
  Writer out(table.build, table.kernel.location);
  IndexSpace space(out, table.kernel);
  Block code = out.block([&] {
    space.each_row_of_chunk([&](Point at, Value end) {
      at.back() = out.let(space.name(space.last(), "next"), at.back());
      out.loop(at.back() < end, [&] { write_block(out, space, table.kernel, at, end); });
    });
    out.run("clk_end_streams");
  });
  table.add({.description = "store outputs that are larger than the cache straight to memory",
             .code = std::move(code),
             .uses = {{.name = "streams", .layout = grid::chunks}},
             .needs = needs::large_outputs | needs::distinct_ranges,
             .is_from_nest = false});
}

}  // namespace clkc::schedule
