#include "schedule/policies.hpp"

#include <algorithm>

#include "analysis/accesses.hpp"
#include "analysis/cost.hpp"
#include "analysis/loops.hpp"
#include "ir/clone.hpp"
#include "ir/walk.hpp"
#include "schedule/index_space.hpp"
#include "schedule/lockstep.hpp"
#include "schedule/nest.hpp"
#include "schedule/streams.hpp"
#include "schedule/table.hpp"
#include "schedule/widen_rows.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;

namespace {

/// A GPU's compute unit holds about 2048 work-items at once.
constexpr std::int32_t items_that_fill_a_unit = 4 * 2048;

template <class Test>
bool any_function(const Kernel& kernel, const Test& test) {
  return std::ranges::any_of(reachable_functions({kernel.item}),
                             [&](const Function* each) { return test(each->body); });
}

/// As a transposition does. Such a kernel runs faster in narrow tiles.
bool crosses_rows(const Function& flat) {
  constexpr std::uint64_t far_elements = 16;
  const std::size_t rank = flat.parameters.size();
  const Strides along_row(flat, flat.parameters[rank - 1]);
  const Strides down_column(flat, flat.parameters[rank - 2]);
  const bool has_loops = has_statement(flat.body, Stmt::Kind::loop);
  return any_node(flat.body, [&](const Expr* node) {
    if (node->op != Op::deref || along_row.is_irregular(node)) return false;
    const std::uint64_t along = along_row.of(node);
    const std::uint64_t down = down_column.of(node);
    // What all rows share is worth a tile only if there is much of it.
    return along >= far_elements * node->type->size && along > down && (down != 0 || has_loops);
  });
}

/// Whether each item goes along a run of memory whose start it reads, such as a sparse row.
bool walks_rows(const Function& flat) {
  constexpr std::size_t heaviest_iteration = 150;
  const Strides between_items(flat, flat.parameters.back());
  return any_statement(flat.body, [&](const Stmt& loop) {
    const std::optional<CountedLoop> counted = as_counted_loop(loop);
    if (!counted || counted->counter->op != Op::variable ||
        weight_of(loop.body) > heaviest_iteration || any_statement(loop.body, is_long_loop))
      return false;
    const Strides along_loop(flat, counted->counter->variable);
    return any_node(loop.body, [&](const Expr* node) {
      return node->op == Op::deref && between_items.is_irregular(node) &&
             along_loop.of(node) == node->type->size;
    });
  });
}

/// Writes schedules that only map the index space.
class Mappings {
 public:
  explicit Mappings(Table& table) : table_(table), kernel_(table.kernel) {}

  void add_chunks() {
    const LoopKind kind = kernel_.is_light ? LoopKind::checked_chunk : LoopKind::serial;
    add("run it in contiguous chunks", {.name = "chunks", .layout = grid::chunks},
        [&] { space_.each_in_chunk(kind, space_.calling(kernel_.item)); });
  }

  void add_fours() {
    const bool is_line = kernel_.rank == 1;
    const int apart = is_line ? group_size : 1;
    Use use{.name = "fours",
            .limits = {items_per_unit(items_that_fill_a_unit), extent_from(0, 16)}};
    use.tile[0] = 4 * apart;
    if (is_line) use.layout = grid::groups, use.group_size = group_size;
    const auto unguarded = [&](Point at) {
      const Value first = at.front();
      out_.count("part", out_.number(0), out_.number(4), LoopKind::unrolled, [&](Value part) {
        at.front() = first + part * apart;
        space_.call(kernel_.item, at);
      });
    };
    add("give each work-item four indexes, whose loads overlap", use,
        [&] { space_.each_tile({{0}, apart}, unguarded, space_.calling(kernel_.item)); });
  }

  /// Each of these work-items can keep a cache line of a few ranges in NVIDIA's first cache.
  void add_few_items(Function* item, std::uint8_t needs) {
    constexpr std::int32_t shortest_long_row = 8;  // shorter ones share their cache lines
    add("run few items at once, so that the rows they walk stay in cache",
        {.name = "few_items",
         .layout = grid::resident,
         .group_size = 128,
         .depth = 7,
         .needs = needs,
         .limits = {items_per_unit(items_that_fill_a_unit),
                    {.what = Limit::of::reads_per_item, .least = shortest_long_row}}},
        [&] { space_.each_by_strides(space_.calling(item)); });
  }

  void add_wide_rows(const Function& nest, bool is_walker) {
    Function flat = clone(table_.build, nest);
    const std::optional<Location> loop = widen_rows(table_.build, kernel_, flat);
    if (!loop) return;
    Function* item = as_item(table_.build, kernel_, std::move(flat), "by_fours");
    if (is_walker) add_few_items(item, table_.needs_of_nest());
    add(
        "take this loop's row four elements at a time",
        {.name = "wide_rows", .needs = table_.needs_of_nest()},
        [&] { space_.each_index(space_.calling(item)); }, *loop);
  }

  void add_plain() {
    const auto each = [&] { space_.each_index(space_.calling(kernel_.item)); };
    table_.add({"One index for each work-item",
                kernel_.grouped ? Block{kernel_.entry->body.back()} : out_.block(each)});
  }

 private:
  void add(const char* description, const Use& use, const Writer::Code& code, Location where = {}) {
    table_.add(
        {.description = description, .code = out_.block(code), .uses = {use}, .location = where});
  }

  Table& table_;
  Kernel& kernel_;
  Writer out_{table_.build, kernel_.location};
  IndexSpace space_{out_, kernel_};
};

void schedule_for_cpus(Table& table, const Nest& nest, bool has_long_loops) {
  table.is_for_cpus = true;
  if (has_long_loops) add_lockstep(table, nest);
  add_streams(table);
  Mappings(table).add_chunks();
}

void schedule_for_gpus(Table& table, const Nest& nest) {
  table.is_for_cpus = false;
  Mappings mappings(table);
  if (nest.flat) {
    const bool is_walker = table.kernel.rank == 1 && walks_rows(*nest.flat);
    mappings.add_wide_rows(*nest.flat, is_walker);
    if (is_walker) mappings.add_few_items(table.kernel.item, 0);
  }
  if (table.kernel.is_light) mappings.add_fours();
}

}  // namespace

void add_schedules(Builder& build, Kernel& kernel, Remarks& remarks) {
  kernel.is_light = is_light(kernel);
  if (kernel.grouped) return;
  const bool has_long_loops =
      any_function(kernel, [](const Block& body) { return any_statement(body, is_long_loop); });
  const Nest nest = !kernel.is_light || kernel.rank > 1 ? make_nest(build, kernel) : Nest();
  kernel.crosses_rows = kernel.rank > 1 && nest.flat && crosses_rows(*nest.flat);
  Table table(build, kernel, remarks);
  schedule_for_gpus(table, nest);
  schedule_for_cpus(table, nest, has_long_loops);
}

void add_plain_schedule(Builder& build, Kernel& kernel, Remarks& remarks) {
  Table table(build, kernel, remarks);
  Mappings(table).add_plain();
}

}  // namespace clkc::schedule
