#include "schedule/split_loops.hpp"

#include <algorithm>
#include <set>

#include "analysis/accesses.hpp"
#include "analysis/dependence.hpp"
#include "analysis/loops.hpp"
#include "analysis/reductions.hpp"
#include "analysis/usage.hpp"
#include "ir/clone.hpp"
#include "ir/walk.hpp"
#include "schedule/flatten.hpp"
#include "schedule/group_reduction.hpp"
#include "schedule/index_space.hpp"
#include "schedule/nest.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

constexpr std::size_t most_loops = 4;
constexpr std::size_t most_reductions = 8;
constexpr std::size_t heaviest_split = 600;  // each pass has a copy
constexpr std::size_t heaviest_repeated = 120;
constexpr int loads_in_flight = 8;
constexpr std::int32_t fewest_split_trips = 2048;

class LoopSplitter {
 public:
  LoopSplitter(Table& table, const Function& flat)
      : table_(table),
        build_(table.build),
        flat_(with_plain_addresses(build_, table.kernel, flat)) {}

  void run() {
    if (weight_of(flat_.body) > heaviest_split || !find_loops(flat_.body) ||
        loops_.size() > most_loops || cells_.size() > most_reductions || !passes_are_independent())
      return;
    std::vector<Use> all = uses();
    Block code = out_.block([&] { write_group(); });
    table_.add({.description = "split this loop across groups where items are few",
                .code = tidied(build_, out_.with_locals(std::move(code))),
                .uses = std::move(all),
                .needs = needs::distinct_ranges,
                .location = loops_.front().statement->location});
  }

 private:
  struct Loop {
    const Stmt* statement;
    NormalLoop ends;
    Block body;
  };
  /// One reduction of one loop.
  struct Cell {
    Reduction reduction;
    std::size_t loop;
    Variable* partial;
  };

  bool find_loops(const Block& block) {
    return std::ranges::all_of(block, [&](const Stmt& each) {
      if (!has_long_loop(each)) return true;
      if (each.is(Kind::if_)) return find_loops(each.body) && find_loops(each.other);
      const std::optional<NormalLoop> ends = as_normal_loop(block, each);
      return ends && add_loop(each, *ends);
    });
  }

  bool add_loop(const Stmt& loop, const NormalLoop& ends) {
    Stmt inlined = loop;
    inlined.body = with_all_calls_inlined(build_, loop.body).value_or(loop.body);
    const std::optional<std::vector<Reduction>> reductions = reductions_of(build_, inlined);
    const Usage usage(flat_.body);
    const auto is_addressed = [&](const Expr* node) {
      return node->variable != nullptr && node->variable->is_automatic() &&
             usage.is_memory(node->variable);
    };
    if (!reductions || !forms_.is_counter(ends.counter) || forms_.of(ends.limit) == nullptr ||
        mentions(ends.limit, ends.counter) || any_node(loop.body, is_addressed) ||
        any_node(loop.body, [](const Expr* node) { return node->type->space == Space::private_; }))
      return false;
    for (const Argument* range : ranges_in(loop.body, true)) {
      const Expr* distance = dependence_.distance_between_iterations(loop, ends.counter, range);
      std::optional<Limit> limit =
          distance != nullptr ? table_.limit_on(distance, 1, INT32_MAX) : std::nullopt;
      if (!limit || (!distance->is_literal() && !required_.empty())) return false;
      limit->is_required = true;
      if (!distance->is_literal()) required_.push_back(*limit);
    }
    for (const Reduction& each : *reductions) {
      if (!root_of(each.place)->variable->is_automatic()) return false;
      const std::string name = root_of(each.place)->variable->name + "_partial";
      cells_.push_back(
          {each, loops_.size(), build_.module.add(Variable{.name = name, .type = each.type})});
    }
    loops_.push_back({&loop, ends, std::move(inlined.body)});
    return true;
  }

  /// Those that the code may store to, or touch in any way.
  [[nodiscard]] std::set<const Argument*> ranges_in(const Block& code, bool stores) const {
    std::set<const Argument*> found;
    for (const Argument& argument : table_.kernel.arguments) {
      const std::vector<const Expr*> places = dependence_.places_in(code, &argument);
      const auto is_stored = [&](const Expr* place) {
        return !is_place(place) ||
               any_statement(code, [&](const Stmt& each) { return each.target == place; });
      };
      if (argument.written && (stores ? std::ranges::any_of(places, is_stored) : !places.empty()))
        found.insert(&argument);
    }
    return found;
  }

  /// The item's own code runs again and again, and its stores wait for the last pass.
  bool passes_are_independent() {
    const auto is_no_range = [](const Argument& each) {
      return each.written && each.kind != Argument::Kind::range;
    };
    if (loops_.empty() || std::ranges::any_of(table_.kernel.arguments, is_no_range)) return false;
    const Block own = with_loops(flat_.body, [](std::size_t) {}, true);
    const std::set<const Argument*> touched = ranges_in(own, false);
    const std::set<const Argument*> stored = ranges_in(own, true);
    const auto meets = [](const auto& some, const auto& others) {
      return std::ranges::any_of(some, [&](const Argument* each) { return others.contains(each); });
    };
    for (std::size_t number = 0; number < loops_.size(); ++number) {
      // With a use for each result, only what the loop needs is left.
      Block slice = out_.block([&] {
        write_slice(number, [&](const Loop& loop, const Block& body) {
          out_.count(loop.ends.counter, out_.of(loop.ends.first), loop.ends.limit, LoopKind::serial,
                     [&](Value) { out_.add(body); });
        });
      });
      for (const Cell& cell : cells_)
        slice.push_back({.kind = Kind::return_, .value = out_.of(cell.partial)});
      slice = tidied(build_, std::move(slice));
      if (meets(ranges_in(loops_[number].body, true), touched) ||
          meets(ranges_in(slice, false), stored))
        return false;
    }
    return true;
  }

  /// The item, with what `write` makes in place of each loop.
  Block with_loops(const Block& block, const std::function<void(std::size_t)>& write,
                   bool keeps_stores) {
    return out_.block([&] {
      for (const Stmt& each : block) {
        const auto number = [&](const Stmt* loop) {
          return static_cast<std::size_t>(std::ranges::find(loops_, loop, &Loop::statement) -
                                          loops_.begin());
        };
        const bool is_counter = &each != &block.back() && number(&each + 1) < loops_.size();
        const Variable* stored = stored_by(each);
        const bool stores =
            each.is(Kind::assign) &&
            (stored != nullptr ? !stored->is_automatic() : is_global_access(root_of(each.target)));
        if (number(&each) < loops_.size()) {
          write(number(&each));
        } else if (!is_counter && (keeps_stores || !stores)) {
          Stmt copy = each;
          for (Block Stmt::* part : {&Stmt::head, &Stmt::body, &Stmt::other})
            copy.*part = with_loops(each.*part, write, keeps_stores);
          out_.add(std::move(copy));
        }
      }
    });
  }

  [[nodiscard]] bool walks_rows() const {
    const Loop& loop = loops_.front();
    const Strides between_items(flat_, index_);
    const Strides along_loop(flat_, loop.ends.counter);
    const bool has_columns = any_node(loop.statement->body, [&](const Expr* node) {
      return node->op == Op::deref && between_items.of(node) != 0 &&
             between_items.of(node) < along_loop.of(node);
    });
    return !has_columns;
  }

  [[nodiscard]] std::vector<Use> uses() {
    const NormalLoop& ends = loops_.front().ends;
    const Expr* first = forms_.of(ends.first);
    const Limit is_long =
        (first != nullptr ? table_.limit_on(out_.of(forms_.of(ends.limit)) - first,
                                            fewest_split_trips, INT32_MAX)
                          : std::nullopt)
            .value_or(Limit{.what = Limit::of::reads_per_item, .least = fewest_split_trips});
    walks_rows_ = walks_rows();
    std::vector<Use> all;
    for (const int width : walks_rows_ ? std::array{8, 1} : std::array{32, 8}) {
      Use& use = all.emplace_back(Use{.name = "split_" + std::to_string(width),
                                      .layout = grid::split,
                                      .group_size = group_size,
                                      .depth = static_cast<std::uint16_t>(cells_.size()),
                                      .limits = required_});
      use.tile[space_.last()] = width;
      use.passes = 2 * loops_.size();
      use.reorders_floats = std::ranges::any_of(
          cells_, [](const Cell& each) { return each.reduction.type->is_floating(); });
      use.limits.insert(
          use.limits.end(),
          {is_long, items_per_unit(0, walks_rows_ && space_.last() == 0 ? 1024 : 384)});
      if (all.size() == 1) use.limits.push_back(extent_from(space_.last(), width * 3 / 4));
    }
    return all;
  }

  /// A group's cell for the item of this work-item. The first group's also gets the total.
  Value scratch(const Cell& cell, Value part) {
    const Value all =
        out_.builtin("clk_partials", build_.types.pointer(build_.types.u64(), Space::global), {});
    return all[(slot_ + part * width_) * cells_.size() + (&cell - cells_.data())];
  }
  Value saved(const Cell& cell, Value part) {
    const Type* type = cell.reduction.type;
    return out_.of(
        build_.bit_cast(type, scratch(cell, part).as(build_.types.integer(type->size, false))));
  }

  void take_totals(std::size_t loop) {
    for (const Cell& cell : cells_) {
      const Reduction& each = cell.reduction;
      if (cell.loop == loop)
        out_.set(each.place, each.combine(build_, each.place, saved(cell, out_.number(0))));
    }
  }

  /// The item up to a loop, whose body then updates the partial results.
  void write_slice(std::size_t wanted,
                   const std::function<void(const Loop&, const Block&)>& write) {
    const Block body = on_partials(loops_[wanted].body, wanted);
    out_.add(clone(build_, with_loops(
                               flat_.body,
                               [&](std::size_t number) {
                                 if (number < wanted) take_totals(number);
                                 if (number == wanted) write(loops_[number], body);
                               },
                               false)));
  }

  /// A struct's members each have a partial result of their own.
  Block on_partials(const Block& body, std::size_t loop) {
    const auto partial_for = [&](const Expr* node, bool) {
      for (const Cell& cell : cells_) {
        if (cell.loop == loop && same(node, cell.reduction.place))
          return build_.variable(cell.partial);
      }
      return node;
    };
    Block split = body;
    for_each_block(split, [&](Block& block) {
      block = out_.block([&] {
        for (const Stmt& each : block) {
          const auto is_part = [&](const Cell& cell) {
            return cell.loop == loop && root_of(cell.reduction.place)->variable == stored_by(each);
          };
          if (!each.is(Kind::assign) || std::ranges::none_of(cells_, is_part)) {
            out_.add(each);
            continue;
          }
          set_numbers(each.target, each.value);
        }
      });
    });
    build_.rewrite(split, partial_for);
    return split;
  }
  void set_numbers(const Expr* place, const Expr* value) {
    if (!place->type->is_aggregate() && !same(place, value)) out_.set(place, value);
    for (const Field& field : place->type->fields)
      set_numbers(build_.member(place, &field), build_.member(value, &field));
  }

  /// Each team takes blocks of neighbouring iterations in turn.
  void write_share(const Loop& loop, const Block& body) {
    const Type* i64 = build_.types.i64();
    const Type* type = build_.types.integer(loop.ends.first->type->size, false);
    const Value first = out_.let(loop.ends.counter->name + "_first", loop.ends.first);
    const Value trips =
        out_.let("trips", (first < loop.ends.limit)
                              .choose(out_.of(loop.ends.limit).as(type) - first, build_.zero(type))
                              .as(i64));
    const int block = weight_of(body) <= heaviest_repeated ? loads_in_flight : 1;
    const auto iterate = [&](Value done) {
      out_.add(clone(build_, out_.block([&] {
        out_.let(loop.ends.counter, first.as(type) + done);
        loop.ends.counter->loop_scoped = false;
        out_.add(body);
      })));
    };
    const Value done = out_.let("done", (part_ * lanes_ * block + lane_).as(i64));
    out_.loop(done + lanes_ * (block - 1) < trips, [&] {
      out_.count("step", out_.number(0), out_.number(block), LoopKind::unrolled,
                 [&](Value step) { iterate(done + step * lanes_); });
      out_.set(done, done + parts_ * lanes_ * block);
    });
    if (block > 1) out_.count("rest", done, trips, LoopKind::serial, iterate, lanes_);
  }

  void write_group() {
    const Type* i32 = build_.types.i32();
    const int last = space_.last();
    const Value pass = out_.builtin("clk_pass", i32, {});
    const Value worker = out_.let("worker", space_.local_id());
    const Value item = out_.let("item", walks_rows_ ? worker / lanes_ : worker % width_);
    lane_ = out_.let("lane", walks_rows_ ? worker % lanes_ : worker / width_);
    const IndexSpace::SplitTile tile = space_.split_tile(parts_);
    part_ = tile.part;
    slot_ = out_.let("slot", tile.number * parts_ * width_ + item);
    for (int d = 0; d <= last; ++d)
      out_.let(flat_.parameters[d], tile.first[d] + (d == last ? item : out_.number(0)));
    const Value is_inside = out_.let("is_inside", tile.first[last] + item < space_.end(last));
    for (const Cell& cell : cells_) out_.let(cell.partial, cell.reduction.identity(build_));

    const Value leads = part_.equals(0) && is_inside;
    for (std::size_t number = 0; number < loops_.size(); ++number) {
      out_.when(pass.equals(2 * number) && is_inside, [&] {
        write_slice(number, [&](const Loop& loop, const Block& body) { write_share(loop, body); });
      });
    }
    for (const Cell& cell : cells_) {
      const Value partial = out_.of(cell.partial);
      const Value combines = pass.equals(2 * cell.loop + 1) && leads;
      out_.when(combines, [&] {
        const auto add = [&](Value part) {
          out_.set(partial, cell.reduction.combine(build_, partial, saved(cell, part)));
        };
        out_.count("part", lane_, parts_, LoopKind::serial, add, lanes_);
      });
      const Value total =
          reduce_in_group(out_, cell.reduction, partial,
                          {worker, lane_, lanes_, walks_rows_ ? out_.number(1) : width_});
      out_.when(lane_.equals(0) && (pass.equals(2 * cell.loop) || combines), [&] {
        out_.set(scratch(cell, part_),
                 build_.bit_cast(build_.types.integer(total->type->size, false), total));
      });
    }
    out_.when(pass.equals(2 * loops_.size() - 1) && leads && lane_.equals(0), [&] {
      out_.add(clone(
          build_, with_loops(flat_.body, [&](std::size_t number) { take_totals(number); }, true)));
    });
  }

  Table& table_;
  Builder& build_;
  Writer out_{build_, table_.kernel.location};
  IndexSpace space_{out_, table_.kernel};
  Function flat_;
  Variable* index_ = flat_.parameters.back();
  ClosedForms forms_{build_, table_.kernel, flat_, true};
  Dependence dependence_{build_, forms_};
  std::vector<Loop> loops_;
  std::vector<Cell> cells_;
  std::vector<Limit> required_;
  bool walks_rows_ = false;  // so neighbouring work-items take neighbouring iterations, not items

  Value width_ = space_.tile(space_.last());                         // items of a group
  Value lanes_ = out_.number(group_size) / width_;                   // work-items for each of those
  Value parts_ = out_.builtin("clk_parts", build_.types.i32(), {});  // groups that share them
  Value lane_ = out_.number(0);
  Value part_ = lane_;
  Value slot_ = lane_;
};

}  // namespace

void add_split_loops(Table& table, const Function& flat) { LoopSplitter(table, flat).run(); }

}  // namespace clkc::schedule
