#include "schedule/policies.hpp"

#include <algorithm>

#include "analysis/accesses.hpp"
#include "analysis/cost.hpp"
#include "analysis/loops.hpp"
#include "ir/clone.hpp"
#include "ir/walk.hpp"
#include "schedule/batch_iterations.hpp"
#include "schedule/collapse.hpp"
#include "schedule/defer_checks.hpp"
#include "schedule/delinearise.hpp"
#include "schedule/flatten.hpp"
#include "schedule/index_space.hpp"
#include "schedule/jam_items.hpp"
#include "schedule/lockstep.hpp"
#include "schedule/nest.hpp"
#include "schedule/peel_edges.hpp"
#include "schedule/privatise_atomics.hpp"
#include "schedule/promote_stores.hpp"
#include "schedule/ragged_rows.hpp"
#include "schedule/remove_branches.hpp"
#include "schedule/share_rows.hpp"
#include "schedule/short_loops.hpp"
#include "schedule/split_loops.hpp"
#include "schedule/stage_records.hpp"
#include "schedule/stage_tiles.hpp"
#include "schedule/streams.hpp"
#include "schedule/table.hpp"
#include "schedule/vector_chunks.hpp"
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

/// Writes the schedules that only map the index space, around the item or a changed copy of it.
class Mappings {
 public:
  explicit Mappings(Table& table) : table_(table), kernel_(table.kernel) {}

  void add_chunks() {
    const LoopKind kind = kernel_.is_light ? LoopKind::checked_chunk : LoopKind::serial;
    add("run it in contiguous chunks", {{.name = "chunks", .layout = grid::chunks}}, kernel_.item,
        [&](const IndexSpace::Visit& visit) { space_.each_in_chunk(kind, visit); });
  }

  void add_fours(Function* item, const std::optional<ShortLoops>& short_loops) {
    const bool is_line = kernel_.rank == 1;
    const int apart = is_line ? group_size : 1;
    Use use{.name = "fours",
            .limits = {items_per_unit(items_that_fill_a_unit), extent_from(0, 16)}};
    use.tile[0] = 4 * apart;
    if (is_line) use.layout = grid::groups, use.group_size = group_size;
    const auto map = [&](const IndexSpace::Visit& visit) {
      const auto unguarded = [&](Point at) {
        // In the item's own type the four are constant offsets, which a wrapping sum would hide.
        const Value first = at.front().as(kernel_.entry->parameters.front()->type);
        out_.count("part", out_.number(0), out_.number(4), LoopKind::unrolled,
                   [&](Value part) { at.front() = first + part * apart, visit(at); });
      };
      space_.each_tile({{0}, apart}, unguarded, visit);
    };
    add("give each work-item four indexes, whose loads overlap",
        short_loops && short_loops->gains() ? short_loops->with_fixed_sizes({use})
                                            : std::vector{use},
        item, map);
  }

  /// Each of these work-items can keep a cache line of a few ranges in NVIDIA's first cache.
  void add_few_items(Function* item) {
    constexpr std::int32_t shortest_long_row = 8;  // shorter ones share their cache lines
    const Use use{.name = "few_items",
                  .layout = grid::resident,
                  .group_size = 128,
                  .depth = 7,
                  .limits = {items_per_unit(items_that_fill_a_unit),
                             {.what = Limit::of::reads_per_item, .least = shortest_long_row}}};
    add("run few items at once, so that the rows they walk stay in cache", {use}, item,
        [&](const IndexSpace::Visit& visit) { space_.each_by_strides(visit); });
  }

  void add_wide_rows(const Function& nest, bool is_walker) {
    Function flat = clone(table_.build, nest);
    const std::optional<Location> loop = widen_rows(table_.build, kernel_, flat);
    if (!loop) return;
    Function* item = as_item(table_.build, kernel_, std::move(flat), "by_fours");
    if (is_walker) add_few_items(item);
    add("take this loop's row four elements at a time", {{.name = "wide_rows"}}, item, each_index(),
        *loop);
  }

  void add_batches(const Function& promoted) {
    constexpr std::int32_t items_that_hide_loads = 512;
    Function flat = clone(table_.build, promoted);
    const std::optional<Batches> batches = batch_iterations(table_, flat);
    if (!batches) return;
    add("overlap the loads of many iterations, where items are few",
        {{.name = "batches",
          .needs = needs::distinct_ranges,
          .limits = {items_per_unit(0, items_that_hide_loads), batches->has_one}}},
        as_item(table_.build, kernel_, std::move(flat), "in_batches"), each_index(),
        batches->location);
  }

  void add_fixed_sizes(const Function& marked, const ShortLoops& short_loops) {
    Use use = short_loops.fixed({.name = "plain"});
    Function* item = kernel_.item;
    if (short_loops.unrolls()) {
      item = as_item(table_.build, kernel_, clone(table_.build, marked), "unrolled");
      use.needs |= needs::distinct_ranges;
    }
    add("build it again with its sizes as constants, once it has run for long", {use}, item,
        each_index());
  }

  void add_collapsed() {
    add("give each work-item one", {{.name = "collapsed"}}, kernel_.item, each_index());
  }

  void add_plain() {
    if (!kernel_.grouped)
      return add("One index for each work-item", {}, kernel_.item, each_index());
    table_.add({.code = {kernel_.entry->body.back()}});
  }

 private:
  using Mapping = std::function<void(const IndexSpace::Visit&)>;

  Mapping each_index() {
    return [this](const IndexSpace::Visit& visit) { space_.each_index(visit); };
  }

  void add(const char* description, std::vector<Use> uses, Function* item, const Mapping& map,
           Location where = {}) {
    table_.add({.description = description,
                .code = out_.block([&] { map(space_.calling(item)); }),
                .uses = std::move(uses),
                .is_from_nest = item != kernel_.item,
                .location = where});
  }

  Table& table_;
  Kernel& kernel_;
  Writer out_{table_.build, kernel_.location};
  IndexSpace space_{out_, kernel_};
};

class Policies {
 public:
  explicit Policies(Table& table) : kernel_(table.kernel), table_(table) {
    if (!kernel_.is_light || kernel_.rank > 1 || any_function(kernel_, has_atomics) ||
        any_function(kernel_, scales_integers) || any_function(kernel_, hinders_vectors) ||
        may_fail_when_proved(*kernel_.item))
      nest_ = make_nest(table_);
    if (!nest_.flat) return;
    kernel_.crosses_rows = kernel_.rank > 1 && crosses_rows(*nest_.flat);
    if (nest_.has_effects) return;
    promoted_ = clone(table.build, *nest_.flat);
    promote_stores(table.build, kernel_, *promoted_);
    failing_ = promoted_;
    if (nest_.may_fail && !nest_.fails_otherwise)
      table.deferred = defer_checks(table.build, kernel_, *promoted_);
    has_long_loops_ = any_statement(promoted_->body, is_long_loop);
  }

  void run() {
    if (promoted_ && !nest_.may_fail && table_.shape.lengths.empty()) {
      if (has_long_loops_) schedule_reshaped(collapse(table_, *nest_.flat), "collapsed");
      if (kernel_.rank == 1) schedule_reshaped(delinearise(table_, *nest_.flat), "by_rows");
    }
    schedule_for_gpus();
    schedule_for_cpus();
  }

 private:
  /// The kernel stands in for one of a higher rank meanwhile.
  void schedule_reshaped(std::optional<Reshaped> split, const char* name) {
    if (!split) return;
    Function* const item = as_item(table_.build, kernel_, std::move(split->flat), name);
    Function entry = clone(table_.build, Function{.parameters = item->parameters});
    const auto own = [&] {
      return std::tie(kernel_.rank, kernel_.item, kernel_.entry, kernel_.outputs,
                      kernel_.crosses_rows, kernel_.is_light, table_.shape);
    };
    const std::tuple<int, Function*, Function*, std::vector<Output>, bool, bool, Table::Shape>
        saved = own();
    own() =
        std::tuple(static_cast<int>(item->parameters.size()), item, &entry, std::vector<Output>(),
                   false, kernel_.is_light || is_light(*item), split->shape);
    Policies(table_).run();
    own() = saved;
  }

  void schedule_for_gpus() {
    table_.is_for_cpus = false;
    std::optional<Function> marked = promoted_;
    std::optional<ShortLoops> short_loops;
    if (can_run_together()) short_loops.emplace(table_, *marked);
    add_atomics();
    if (failing_ && has_long_loops_ && kernel_.rank == 1) add_ragged_rows(table_, *failing_);
    if (can_run_together() && has_long_loops_) add_split_loops(table_, *promoted_);
    if (can_run_together() && has_long_loops_ && !add_staged_tiles(table_, *promoted_))
      add_shared_rows(table_, *promoted_);
    if (can_run_together()) add_staged_records(table_, *promoted_);
    if (can_run_together() && !kernel_.is_light) add_jammed_items(table_, *marked, *short_loops);
    if (short_loops && short_loops->gains() && !kernel_.is_light)
      mappings_.add_fixed_sizes(*marked, *short_loops);
    if (nest_.flat && !kernel_.is_light) {
      const bool is_walker = kernel_.rank == 1 && walks_rows(*nest_.flat);
      if (!nest_.fails_otherwise) mappings_.add_wide_rows(*nest_.flat, is_walker);
      if (is_walker) mappings_.add_few_items(kernel_.item);
    }
    if (promoted_ && has_long_loops_ && !nest_.may_fail && table_.shape.lengths.empty())
      mappings_.add_batches(*promoted_);
    // A driver cannot tell that one row's store leaves the next row's loads alone.
    const auto is_updated = [](const Argument& each) { return each.read && each.written; };
    if (kernel_.is_light &&
        (kernel_.rank == 1 || std::ranges::none_of(kernel_.arguments, is_updated))) {
      if (table_.deferred) {
        mappings_.add_fours(as_item(table_.build, kernel_, *marked, "deferred"), short_loops);
      }
      mappings_.add_fours(kernel_.item, short_loops);
    }
    if (table_.shape.is_of_loops) mappings_.add_collapsed();
  }

  void schedule_for_cpus() {
    table_.is_for_cpus = true;
    add_atomics();
    if (can_run_together() && has_long_loops_) add_staged_tiles(table_, *promoted_);
    const bool has_widened =
        can_run_together() && widen_addresses(table_.build, kernel_, *promoted_);
    if (any_function(kernel_, [](const Block& body) { return any_statement(body, is_long_loop); }))
      add_lanes();
    if (can_run_together() && !has_long_loops_) add_peeled_edges(table_, *promoted_);
    add_streams(table_);
    if (can_run_together()) add_vector_chunks(table_, *promoted_, has_widened || table_.deferred);
    // With the loops as they were written, a chunk is at least as fast.
    if (!table_.shape.is_of_loops) mappings_.add_chunks();
  }

  /// As the index of a record does, or one that is split.
  static bool scales_integers(const Block& body) {
    return any_node(body, [](const Expr* node) {
      return (node->is_division() || node->op == Op::multiply) && node->type->is_integer();
    });
  }

  static bool has_atomics(const Block& body) {
    return any_node(
        body, [](const Expr* node) { return node->op == Op::builtin && node->builtin->atomic; });
  }

  void add_atomics() {
    if (nest_.flat && nest_.has_effects && !nest_.fails_otherwise)
      add_private_atomics(table_, *nest_.flat);
  }

  /// Lockstep alone also serves ranges that overlap, unless it gains from promoted stores.
  void add_lanes() {
    const bool has_changed =
        can_run_together() && weight_of(promoted_->body) != weight_of(nest_.flat->body);
    add_lockstep(table_, has_changed ? Nest{.flat = promoted_} : nest_,
                 has_changed ? needs::distinct_ranges : 0);
  }

  [[nodiscard]] bool can_run_together() const {
    return promoted_ && (!nest_.may_fail || table_.deferred);
  }

  Kernel& kernel_;
  Table& table_;
  Mappings mappings_{table_};
  Nest nest_;
  std::optional<Function> promoted_;  // for launches whose ranges are distinct
  std::optional<Function> failing_;   // the same before its checks were deferred
  bool has_long_loops_ = false;
};

}  // namespace

void add_schedules(Builder& build, Kernel& kernel, Remarks& remarks) {
  kernel.is_light = is_light(*kernel.entry);
  if (kernel.grouped) return;
  Table table(build, kernel, remarks);
  Policies(table).run();
}

void add_plain_schedule(Builder& build, Kernel& kernel, Remarks& remarks) {
  Table table(build, kernel, remarks);
  Mappings(table).add_plain();
}

}  // namespace clkc::schedule
