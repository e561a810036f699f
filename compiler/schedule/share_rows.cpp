#include "schedule/share_rows.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "analysis/accesses.hpp"
#include "analysis/cost.hpp"
#include "analysis/loops.hpp"
#include "ir/clone.hpp"
#include "ir/walk.hpp"
#include "schedule/common_ends.hpp"
#include "schedule/fission.hpp"
#include "schedule/index_space.hpp"
#include "schedule/jam.hpp"
#include "schedule/joint_loops.hpp"
#include "schedule/narrow_counters.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;

namespace {

constexpr std::uint64_t term_bytes_of_a_group = 16 << 10;
constexpr int most_elements = 4096;  // items times iterations
constexpr int fewest_elements = 4 * group_size;
constexpr std::uint64_t most_term_bytes = 25;  // three doubles and a test
constexpr int shortest_block = 32;
constexpr int padding = 4;  // keeps neighbouring rows in different banks, and aligned
constexpr int fold_unroll = 16;
constexpr std::int64_t shortest_gathering_row = 256;
constexpr std::size_t heaviest_iteration = 400;
constexpr std::size_t highest_cheap_fold = 12;
constexpr std::size_t most_distances = 1;

class RowSharer {
 public:
  RowSharer(Table& table, const Function& flat)
      : table_(table), build_(table.build), flat_(prepared(flat)) {}

  void run() {
    const bool all_split =
        joint_.for_each(flat_.body, [&](const JointLoops::Loop& loop) { return plan(loop); });
    if (!all_split || loops_.empty() || limits_.size() > most_distances ||
        (!walks_rows_ && !maps_much_))
      return;
    if (term_bytes_ > most_term_bytes) return;
    elements_ = static_cast<int>(std::clamp<std::uint64_t>(
        std::bit_floor(term_bytes_of_a_group / std::max<std::uint64_t>(term_bytes_, 1)),
        fewest_elements, most_elements));

    Block code = out_.block([&] { write_group(); });
    table_.add({.description = walks_rows_
                                   ? "share each item's row among a group, and fold it in order"
                                   : "spread this loop over a group where items are few",
                .code = tidied(build_, out_.with_locals(std::move(code))),
                .uses = uses(),
                .needs = needs::distinct_ranges,
                .location = location_});
  }

 private:
  Function prepared(const Function& flat) {
    Function copy = with_plain_addresses(build_, table_.kernel, flat);
    is_triangular_ = give_common_ends(out_, table_.kernel, copy, {space_.last()});
    return copy;
  }

  /// Whether all items have the same term in an iteration.
  [[nodiscard]] bool is_common(const Fission::Term& term, bool is_guarded) const {
    const Expr* formula = forms_.of(term.value);
    return !is_guarded && !term.is_conditional && formula != nullptr && !mentions(formula, index_);
  }

  bool plan(const JointLoops::Loop& loop) {
    std::optional<Fission> split =
        split_loop(build_, forms_, flat_, loop.statement, loop.ends.counter);
    if (!split || weight_of(loop.statement.body) > heaviest_iteration) return false;
    for (const Expr* distance : split->distances) {
      std::optional<Limit> limit = table_.limit_on(distance, 1, INT32_MAX);
      if (!limit) return false;
      limit->is_required = true;
      const auto is_it = [&](const Limit& known) {
        return std::tie(known.what, known.first, known.second, known.least) ==
               std::tie(limit->what, limit->first, limit->second, limit->least);
      };
      if (std::ranges::none_of(limits_, is_it)) limits_.push_back(*limit);
    }
    std::uint64_t bytes = 0;
    for (const Fission::Term& term : split->terms)
      bytes += is_common(term, loop.is_guarded) ? 0 : term.variable->type->size;
    term_bytes_ = std::max(term_bytes_, bytes);
    fold_cost_ = std::max(fold_cost_, cost_of(split->fold));
    maps_much_ |= cost_of(split->map) > fold_cost_ ||
                  (any_node(split->map, is_global_access) && fold_cost_ <= highest_cheap_fold);
    stores_rows_ |= effects_of(loop.statement.body).writes_memory;
    note_walks(loop, *split);
    if (loops_.empty()) {
      trips_ = out_.of(loop.ends.limit) - loop.ends.first;
      location_ = loop.statement.location;
    }
    loops_.emplace(&loop.statement, std::move(*split));
    return true;
  }

  /// A row that other items or an outer loop use again is better left in the cache.
  void note_walks(const JointLoops::Loop& loop, const Fission& split) {
    std::vector<Strides> outer;
    outer.reserve(flat_.parameters.size());
    for (const Variable* index : flat_.parameters) outer.emplace_back(flat_, index);
    for_each_statement(flat_.body, [&](const Stmt& each) {
      const std::optional<CountedLoop> counted = as_counted_loop(each);
      if (counted &&
          any_statement(each.body, [&](const Stmt& inner) { return &inner == &loop.statement; }))
        outer.emplace_back(flat_, counted->counter->variable);
    });
    const Strides along_loop(flat_, loop.ends.counter);
    const Strides& between_items = outer[flat_.parameters.size() - 1];
    for_each_node(split.map, [&](const Expr* node) {
      const auto moves = [&](const Strides& strides) { return strides.of(node) != 0; };
      // Not so a window, whose elements the neighbours have just loaded.
      loads_columns_ |= node->op == Op::deref && moves(between_items) && moves(along_loop) &&
                        between_items.of(node) != along_loop.of(node);
      gathers_ |= node->op == Op::deref && along_loop.is_irregular(node);
      if (node->op != Op::deref || !between_items.is_far(node) || !moves(along_loop) ||
          along_loop.is_far(node) || !std::ranges::all_of(outer, moves))
        return;
      walks_rows_ = true;
      const Argument* range = forms_.range_of(node->operand());
      loads_rows_ |= range != nullptr && range->read && !between_items.is_irregular(node);
    });
  }

  [[nodiscard]] std::vector<Use> uses() const {
    std::vector<Use> all;
    const auto add = [&](const char* name, int depth, std::array<std::int64_t, 2> trips,
                         Limit items) {
      // Neighbouring items often gather from the same cache lines, which counts for more than how
      // short rows are loaded.
      if (gathers_) trips[0] = std::max(trips[0], shortest_gathering_row);
      if (trips[0] > trips[1]) return;
      std::optional<Limit> length = table_.limit_on(trips_, trips[0], trips[1]);
      if (!length && trips[1] != INT32_MAX) return;
      if (!length && is_triangular_)
        length = extent_from(space_.last(), static_cast<std::int32_t>(2 * trips[0]));
      Use& use = all.emplace_back(Use{.name = name,
                                      .layout = grid::groups,
                                      .group_size = group_size,
                                      .depth = static_cast<std::uint16_t>(depth),
                                      .limits = limits_});
      use.tile[space_.last()] = elements_ / depth;
      use.limits.insert(use.limits.end(), {length.value_or(Limit()), items,
                                           extent_from(space_.last(), elements_ / depth)});
      // Rows that overlap are in the cache anyway.
      if (loads_rows_)
        use.limits.push_back(
            {.what = Limit::of::reads_per_item, .least = static_cast<std::int32_t>(trips[0])});
    };
    if (!walks_rows_) {
      add("rows_few_columns", elements_ / 8, {256, INT32_MAX}, items_per_unit(0, 63));
      // What all items load is in the cache, so fewer of them keep a device busy.
      add("rows_columns", elements_ / 32, {128, INT32_MAX},
          items_per_unit(0, loads_columns_ ? 384 : 96));
      return all;
    }
    // Most of a group waits for the fold, so a costly one pays only where items are few anyway.
    const std::int32_t most_items = fold_cost_ > highest_cheap_fold ? 512 : INT32_MAX;
    const int short_rows = elements_ / shortest_block;
    // With short blocks more items fold at once, and less of the last is empty. Stores prefer long
    // ones.
    add("rows_short", shortest_block, {12, stores_rows_ ? 63 : 384},
        items_per_unit(short_rows, most_items));
    add("rows_medium", 64, {40, stores_rows_ ? 192 : 640},
        items_per_unit(short_rows / 2, most_items));
    add("rows_single", elements_, {elements_ / 2, INT32_MAX}, items_per_unit(0, 1));
    add("rows_few", elements_ / 4, {elements_ / 8, INT32_MAX}, items_per_unit(0, 47));
    add("rows_long", 256, {96, INT32_MAX}, items_per_unit(0, most_items));
    return all;
  }

  void write_group() {
    const Point first = space_.group_tile();
    const int last = space_.last();
    for (int d = 0; d < last; ++d) out_.let(flat_.parameters[d], first[d]);
    first_ = first.back();
    worker_ = out_.let("worker", space_.local_id());
    rows_ = out_.let(space_.name(last, "count"),
                     (space_.end(last).as(first_->type) - first_).at_most(space_.tile(last)));
    out_.let(index_, first_ + worker_.at_most(rows_ - 1));
    joint_.write(flat_.body, worker_ < rows_,
                 {[&](Block own) { out_.add(std::move(own)); },
                  [&](const JointLoops::Loop& loop, Value is_active, const VariableSet&) {
                    write_loop(loop, is_active);
                  }});
  }

  Value local_array(const char* name, const Type* type, std::uint64_t count) {
    return out_.local_for_turn(name, build_.types.array(type, count));
  }

  /// One loop, and the block of its iterations that is at hand.
  struct Pass {
    const JointLoops::Loop& loop;
    const Fission& split;
    std::vector<Value> terms = {};
    std::vector<Value> inputs = {};  // and last, if it is guarded, whether each item takes part
  };

  [[nodiscard]] Value slot_of(const Pass& pass, std::size_t term, Value row, Value step) {
    if (is_common(pass.split.terms[term], pass.loop.is_guarded)) return pass.terms[term][step];
    return pass.terms[term][walks_rows_ ? row * (space_.depth() + padding) + step
                                        : step * space_.tile(space_.last()) + row];
  }

  void write_loop(const JointLoops::Loop& loop, Value is_active) {
    Pass pass{loop, loops_.at(&loop.statement)};
    out_.end_turn();
    const int most_rows = elements_ / shortest_block;
    for (const Fission::Term& term : pass.split.terms) {
      pass.terms.push_back(
          local_array("terms", term.variable->type, elements_ + padding * most_rows));
    }
    std::vector<const Expr*> inputs = pass.split.inputs;
    if (loop.is_guarded) inputs.push_back(is_active);
    for (const Expr* input : inputs)
      pass.inputs.push_back(local_array("inputs", input->type, most_rows));
    if (!inputs.empty()) {
      out_.when(worker_ < rows_, [&] {
        for (std::size_t i = 0; i < inputs.size(); ++i)
          out_.set(pass.inputs[i][worker_], inputs[i]);
      });
    }
    out_.run("clk_barrier");

    const Value left = out_.let("left", joint_.trip_count(loop.ends));
    const Value start = out_.let(loop.ends.counter->name + "_first", loop.ends.first);
    out_.loop(left > 0, [&] {
      const Value length = out_.let("length", left.at_most(space_.depth()).as(worker_->type));
      const Value is_full =
          rows_.equals(space_.tile(space_.last())) && length.equals(space_.depth());
      out_.when(
          loop.is_guarded ? out_.of(build_.boolean(false)) : is_full,
          [&] { write_map(pass, start, std::nullopt); }, [&] { write_map(pass, start, length); });
      if (!pass.split.fold.empty()) {
        out_.run("clk_local_barrier");
        out_.when(is_active, [&] { write_fold(pass, start, length); });
        out_.run("clk_local_barrier");
      }
      out_.set(left, left - length);
      out_.set(start, start + length);
    });
    out_.run("clk_barrier");
  }

  /// A work-item makes the loads of all its elements first, so that they overlap.
  void write_map(const Pass& pass, Value start, std::optional<Value> ragged_length) {
    Variable* share = build_.module.add(Variable{.name = "share", .type = worker_->type});
    const Value rows = space_.tile(space_.last());
    Block code = out_.block([&] {
      Block rest;
      out_.add(for_each_item(out_.block([&] {
        // The sides are powers of two, so nothing carries. Taken apart like this, the shares'
        // addresses visibly differ by a stride, and need no registers of their own.
        const Value side = walks_rows_ ? space_.depth() : rows;
        const Value own = worker_.as(build_.types.u32());
        const Value past = out_.of(share) * group_size;
        const Value line = (own / side).as(rows->type) + past / side;
        const Value place = (own % side).as(rows->type) + past % side;
        const Value row = out_.let("row", walks_rows_ ? line : place);
        const Value step = out_.let("step", walks_rows_ ? place : line);
        Value is_inside =
            ragged_length ? row < rows_ && step < *ragged_length : out_.of(build_.boolean(true));
        if (pass.loop.is_guarded) is_inside = is_inside && pass.inputs.back()[row];
        Block map = for_element(pass, row, start + step);
        load_first(map, is_inside);
        rest =
            out_.block([&] { out_.when(is_inside, [&] { write_terms(pass, map, row, step); }); });
      })));
      out_.add(for_each_item(std::move(rest)));
    });
    out_.add(unrolled_copies(out_, clone(build_, code), share, elements_ / group_size));
  }

  /// A copy of the map for another item and iteration, whose indexes it declares.
  Block for_element(const Pass& pass, Value row, Value iteration) {
    Variable* counter = pass.loop.ends.counter;
    const Expr* own_index = out_.let(index_->name, (first_ + row).as(index_->type));
    const Expr* own_counter = out_.let(counter->name, iteration);
    Block map = clone(build_, pass.split.map);
    build_.rewrite(map, [&](const Expr* node, bool) -> const Expr* {
      for (std::size_t i = 0; i < pass.split.inputs.size(); ++i) {
        if (same(node, pass.split.inputs[i])) return pass.inputs[i][row];
      }
      return node->variable == index_ ? own_index : node->variable == counter ? own_counter : node;
    });
    narrow_subscripts(build_, table_.kernel, map);
    return map;
  }

  /// Takes out the loads that always happen, up to the first store, and that need no other.
  void load_first(Block& map, Value is_inside) {
    constexpr std::size_t most_loads = 8;
    VariableSet own;
    for_each_statement(map, [&](const Stmt& each) { own.insert(stored_by(each)); });
    own.erase(nullptr);
    std::vector<std::pair<const Expr*, const Expr*>> loaded;
    const std::function<const Expr*(const Expr*)> taken = [&](const Expr* node) -> const Expr* {
      if (node == nullptr || node->op == Op::address) return node;
      const Expr* root = root_of(node);
      const auto must_wait = [&](const Expr* each) {
        return (each != root && is_global_access(each)) || own.contains(each->variable);
      };
      if (node->type->is_number() && is_global_access(root) && !any_node(node, must_wait)) {
        for (const auto& [place, value] : loaded) {
          if (same(place, node)) return value;
        }
        if (loaded.size() == most_loads) return node;
        const Value value = out_.let("loaded", is_inside.choose(node, build_.zero(node->type)));
        return loaded.emplace_back(node, value).second;
      }
      std::vector<const Expr*> operands = node->operands;
      for (std::size_t i = 0; i < (node->is_conditional() ? 1 : operands.size()); ++i)
        operands[i] = taken(operands[i]);
      return build_.with_operands(node, std::move(operands));
    };
    for (Stmt& each : map) {
      each.value = taken(each.value);
      if (effects_of({each}).writes_memory) break;
    }
  }

  void write_terms(const Pass& pass, const Block& map, Value row, Value step) {
    const std::vector<Fission::Term>& terms = pass.split.terms;
    for (const Fission::Term& term : terms)
      out_.let(term.variable, build_.zero(term.variable->type));
    out_.add(map);
    for (std::size_t i = 0; i < terms.size(); ++i) {
      const bool is_one_row = is_common(terms[i], pass.loop.is_guarded);
      out_.when(is_one_row ? row.equals(0) : out_.of(build_.boolean(true)),
                [&] { out_.set(slot_of(pass, i, row, step), out_.of(terms[i].variable)); });
    }
  }

  void write_fold(const Pass& pass, Value start, Value length) {
    const auto fold = [&](Value step) {
      out_.add(clone(build_, out_.block([&] {
        out_.let(pass.loop.ends.counter, start + step);
        for (std::size_t i = 0; i < pass.terms.size(); ++i)
          out_.let(pass.split.terms[i].variable, slot_of(pass, i, worker_, step));
        out_.add(pass.split.fold);
      })));
    };
    const Value zero = out_.number(0);
    const Value unroll = out_.number(fold_unroll);
    const Value whole = out_.let("whole", length.apply(Op::bit_and, -fold_unroll));
    const auto several = [&](Value from) {
      out_.count("step", zero, unroll, LoopKind::unrolled, [&](Value step) { fold(from + step); });
    };
    out_.count("from", zero, whole, LoopKind::serial, several, unroll);
    out_.count("step", whole, length, LoopKind::serial, fold);
  }

  Table& table_;
  Builder& build_;
  Writer out_{build_, table_.kernel.location};
  IndexSpace space_{out_, table_.kernel};
  bool is_triangular_ = false;
  Function flat_;
  Variable* index_ = flat_.parameters.back();
  ClosedForms forms_{build_, table_.kernel, flat_, true};
  JointLoops joint_{out_, forms_, {index_}};

  std::map<const Stmt*, Fission> loops_;
  std::vector<Limit> limits_;
  std::uint64_t term_bytes_ = 0;
  std::size_t fold_cost_ = 0;
  bool walks_rows_ = false;  // so neighbouring work-items take neighbouring iterations, not items
  bool loads_rows_ = false;
  bool stores_rows_ = false;
  bool loads_columns_ = false;
  bool gathers_ = false;
  bool maps_much_ = false;
  const Expr* trips_ = nullptr;  // of the first loop
  Location location_;
  int elements_ = 0;

  Value first_ = out_.number(0);
  Value worker_ = first_;
  Value rows_ = first_;
};

}  // namespace

void add_shared_rows(Table& table, const Function& flat) { RowSharer(table, flat).run(); }

}  // namespace clkc::schedule
