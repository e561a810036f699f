#include "schedule/stage_tiles.hpp"

#include <algorithm>
#include <map>

#include "analysis/cost.hpp"
#include "analysis/loops.hpp"
#include "ir/clone.hpp"
#include "ir/walk.hpp"
#include "schedule/common_ends.hpp"
#include "schedule/index_space.hpp"
#include "schedule/jam.hpp"
#include "schedule/speculation.hpp"
#include "schedule/tile_operands.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;

namespace {

constexpr int workers_across = 16;  // a GPU's group is a square of them
constexpr int most_per_worker = 8;  // items, along each side
constexpr int gpu_depth = 8;
constexpr int cpu_side = 64;  // also the iterations that it stages
constexpr int cpu_vector = 16;
constexpr int cpu_rows_at_once = 4;
constexpr std::uint64_t widest_load = 16;
constexpr std::size_t heaviest_nest = 500;  // what is outside the loops is copied for each item
constexpr std::size_t highest_cost_of_large = 3;
constexpr std::int64_t fewest_trips = 8;

class Tiler {
 public:
  Tiler(Table& table, const Function& flat, int row_dimension)
      : table_(table),
        build_(table.build),
        flat_(prepared(flat, row_dimension)),
        dimensions_{row_dimension, space_.last()},
        tiled_{flat_.parameters[row_dimension], flat_.parameters.back()} {}

  bool run() {
    const bool all_split = joint_.for_each(flat_.body, [&](const JointLoops::Loop& loop) {
      std::optional<StagedBody> body = split_operands(build_, forms_, loop, tiled_);
      if (!body) return false;
      for (const TileOperand& each : body->operands)
        widest_operand_ = std::max(widest_operand_, each.value->type->size);
      is_plain_ &= cost_of(body->arithmetic) <= highest_cost_of_large &&
                   !any_node(body->arithmetic, std::mem_fn(&Expr::is_conditional));
      divides_ |= any_node(body->arithmetic, [](const Expr* node) {
        return node->is_division() && !node->type->is_integer();
      });
      bodies_.emplace(&loop.statement, std::move(*body));
      trips_ = table_.limit_on(out_.of(loop.ends.limit) - loop.ends.first, fewest_trips, INT32_MAX);
      location_ = loop.statement.location;
      return true;
    });
    if (!all_split || bodies_.empty() || weight_of(flat_.body) > heaviest_nest) return false;

    Block code = out_.block([&] { write_tile(); });
    const int across = table_.is_for_cpus ? cpu_side : most_per_worker;
    Copies copies{out_.of(parts_[0]) * across + out_.of(parts_[1]),
                  std::uint64_t{1} * across * across,
                  {},
                  true};
    for (const int side : {0, 1}) copies.indexes.emplace_back(tiled_[side], index_of(side));
    const std::optional<std::uint64_t> item_bytes = expand_scalars(build_, code, copies);
    if (!item_bytes || *item_bytes > 64) return false;
    map_stretches(code, [&](Block stretch) {
      const LoopKind kind = table_.is_for_cpus ? LoopKind::vector : LoopKind::unrolled;
      return out_.block([&] { for_parts(1, kind, [&] { out_.add(std::move(stretch)); }); });
    });
    table_.add({.description = "run this loop for a tile of items, with their operands staged",
                .code = tidied(build_, out_.with_locals(std::move(code))),
                .uses = table_.is_for_cpus ? cpu_uses() : gpu_uses(*item_bytes),
                .needs = needs::distinct_ranges,
                .location = location_});
    return true;
  }

 private:
  Function prepared(const Function& flat, int row_dimension) {
    Function copy = clone(build_, flat);
    give_common_ends(out_, table_.kernel, copy, {row_dimension, space_.last()});
    return copy;
  }

  [[nodiscard]] Use use_of(const char* name, int rows, int columns, int least_per_unit) const {
    Use use{.name = name,
            .layout = grid::groups,
            .group_size = table_.is_for_cpus ? std::uint16_t{1} : group_size,
            .limits = {extent_from(dimensions_[0], table_.is_for_cpus ? 8 : rows / 2),
                       extent_from(dimensions_[1], columns / 2), items_per_unit(least_per_unit),
                       trips_.value_or(Limit())}};
    use.tile[dimensions_[0]] = rows;
    use.tile[dimensions_[1]] = columns;
    return use;
  }

  [[nodiscard]] std::vector<Use> cpu_uses() const {
    const int columns = widest_operand_ > 4 ? cpu_side / 2 : cpu_side;
    Use narrow = use_of("tiles_narrow", cpu_side, cpu_vector, cpu_side * cpu_vector / 2);
    narrow.limits.front().least = cpu_vector;  // of rows, or staging is most of the work
    return {use_of("tiles", cpu_side, columns, cpu_side * columns / 2), narrow};
  }

  /// A work-item has about 64 registers for its items. Small tiles spread a small launch.
  [[nodiscard]] std::vector<Use> gpu_uses(std::uint64_t item_bytes) const {
    std::vector<Use> uses;
    const std::uint64_t bytes = std::max(item_bytes, widest_operand_);
    // Longer arithmetic needs registers of its own.
    if (bytes <= 8 && is_plain_)
      uses.push_back(use_of("tiles_large", 128, bytes <= 4 ? 128 : 64, 24'576));
    // A division hides a branch, past which a work-item's items do not overlap. More groups do.
    if (bytes <= 16) uses.push_back(use_of("tiles_medium", 64, 64, divides_ ? 24'576 : 4096));
    uses.push_back(use_of("tiles_small", 32, 32, 192));
    return uses;
  }

  /// How many of the tile's items a work-item takes along a side.
  Value part_count(int side) {
    return space_.tile(dimensions_[side]) / (table_.is_for_cpus ? 1 : workers_across);
  }

  void for_parts(int side, LoopKind kind, const Writer::Code& body) {
    out_.count(parts_[side], out_.number(0), part_count(side), kind, [&](Value) { body(); });
  }

  /// A GPU's work-item takes a few neighbours at a time, which one load fetches from the stage.
  Value place_in_tile(int side) {
    const Value part = out_.of(parts_[side]);
    if (table_.is_for_cpus) return part;
    const auto together = std::min<std::uint64_t>(4, widest_load / widest_operand_);
    return part / together * (together * workers_across) +
           worker_[side] * part_count(side).at_most(together) + part % together;
  }

  Value index_of(int side) {
    return (first_[dimensions_[side]] + place_in_tile(side)).as(tiled_[side]->type);
  }

  void own_code(Block stretch) {
    if (stretch.empty()) return;
    for_parts(0, table_.is_for_cpus ? LoopKind::serial : LoopKind::unrolled,
              [&] { out_.add(for_each_item(std::move(stretch))); });
  }

  void write_tile() {
    first_ = space_.group_tile();
    for (int d = 0; d <= space_.last(); ++d) {
      if (d != dimensions_[0] && d != dimensions_[1]) out_.let(flat_.parameters[d], first_[d]);
    }
    if (!table_.is_for_cpus) {
      const Value id = out_.let("worker", space_.local_id());
      worker_ = {out_.let("worker_row", id / workers_across),
                 out_.let("worker_column", id % workers_across), id};
    }
    Value is_active = out_.of(build_.boolean(true));
    for (const int side : {0, 1}) {
      const int d = dimensions_[side];
      lines_.push_back(
          out_.let(space_.name(d, "count"),
                   (space_.end(d).as(first_[d]->type) - first_[d]).at_most(space_.tile(d))));
      is_active = is_active && place_in_tile(side) < lines_[side];
    }
    joint_.write(flat_.body, is_active,
                 {[&](Block stretch) { own_code(std::move(stretch)); },
                  [&](const JointLoops::Loop& loop, Value active, const VariableSet& expendable) {
                    write_loop(loop, active, expendable);
                  },
                  !table_.is_for_cpus});
  }

  /// Whether any item of the tile passes its guard.
  Value vote(Value is_active) {
    const Value any = table_.is_for_cpus ? out_.let("is_needed", out_.number(0))
                                         : out_.local("is_needed", build_.types.i32());
    if (!table_.is_for_cpus) {
      out_.when(worker_[2].equals(0), [&] { out_.set(any, out_.number(0)); });
      out_.run("clk_local_barrier");
    }
    own_code(out_.block([&] { out_.when(is_active, [&] { out_.set(any, out_.number(1)); }); }));
    if (!table_.is_for_cpus) out_.run("clk_local_barrier");
    return any > 0;
  }

  void write_loop(const JointLoops::Loop& loop, Value is_active, const VariableSet& expendable) {
    Value trips = joint_.trip_count(loop.ends);
    std::vector<std::pair<Variable*, Value>> saved;
    if (loop.is_guarded) {
      trips = vote(is_active).choose(trips, build_.zero(trips->type));
      own_code(out_.block([&] {
        for (Variable* carried : carried_by(loop.statement.body)) {
          if (!expendable.contains(carried))
            saved.emplace_back(carried, out_.let(carried->name + "_before", out_.of(carried)));
        }
      }));
    }
    Slice block{loop, bodies_.at(&loop.statement), out_.let("left", trips),
                out_.let(loop.ends.counter->name + "_first", loop.ends.first)};
    table_.is_for_cpus ? write_for_cpus(block) : write_for_gpus(block);
    if (saved.empty()) return;
    own_code(out_.block([&] {
      out_.when(!is_active, [&] {
        for (const auto& [carried, before] : saved) out_.set(out_.of(carried), before);
      });
    }));
  }

  /// The iterations that are staged at once.
  struct Slice {
    const JointLoops::Loop& loop;
    const StagedBody& body;
    Value left;
    Value start;
    std::vector<Value> stages = {};
  };

  Value operand_at(const Slice& block, const TileOperand& operand, Value line, Value step) {
    Variable* index = tiled_[operand.side];
    Variable* counter = block.loop.ends.counter;
    const Value own = first_[dimensions_[operand.side]] + line;
    const Expr* formula =
        substituted(build_, operand.formula, index, out_.let(index->name, own.as(index->type)));
    formula = substituted(build_, formula, counter, out_.let(counter->name, block.start + step));
    return operand.is_speculated ? speculate(out_, forms_, formula) : out_.of(formula);
  }

  /// A CPU takes its rows' operands one by one, so those keep the order that they have in memory.
  Value staged(const Slice& block, std::size_t number, Value line, Value step) {
    const TileOperand& operand = block.body.operands[number];
    const bool is_by_lines = table_.is_for_cpus && operand.side == 0 && operand.runs_along_loop;
    return is_by_lines ? block.stages[number][line][step] : block.stages[number][step][line];
  }

  /// For a row of items.
  void iterate(const Slice& block, Value step) {
    const Block iteration = out_.block([&] {
      out_.let(block.loop.ends.counter, block.start + step);
      for (std::size_t i = 0; i < block.stages.size(); ++i) {
        const TileOperand& operand = block.body.operands[i];
        out_.let(operand.value, staged(block, i, place_in_tile(operand.side), step));
      }
      out_.add(block.body.arithmetic);
    });
    out_.add(for_each_item(clone(build_, iteration)));
  }

  void write_for_cpus(Slice& block) {
    for (const TileOperand& each : block.body.operands) {
      const Type* type =
          build_.types.array(build_.types.array(each.value->type, cpu_side), cpu_side);
      Variable* stage =
          build_.module.add(Variable{.name = each.value->name + "s", .type = type, .align = 64});
      block.stages.push_back(out_.let(stage, build_.zero(type)));
    }
    out_.loop(block.left > 0, [&] {
      const Value zero = out_.number(0);
      const Value length = out_.let("length", block.left.at_most(cpu_side).as(zero->type));
      for (std::size_t i = 0; i < block.stages.size(); ++i) {
        const TileOperand& operand = block.body.operands[i];
        const bool by_lines = operand.runs_along_loop;
        const Value lines = lines_[operand.side];
        const auto for_each = [&](bool is_line, const Writer::Iteration& body) {
          out_.count(is_line ? "line" : "step", zero, is_line ? lines : length, LoopKind::serial,
                     body);
        };
        for_each(by_lines, [&](Value outer) {
          for_each(!by_lines, [&](Value inner) {
            const Value line = by_lines ? outer : inner;
            const Value step = by_lines ? inner : outer;
            out_.set(staged(block, i, line, step), operand_at(block, operand, line, step));
          });
        });
      }
      const auto few_rows = [&](Value top) {
        out_.count("step", zero, length, LoopKind::serial, [&](Value step) {
          out_.count("below", zero, out_.number(cpu_rows_at_once), LoopKind::unrolled,
                     [&](Value below) { out_.let(parts_[0], top + below), iterate(block, step); });
        });
      };
      out_.count("top", zero, lines_[0], LoopKind::serial, few_rows, out_.number(cpu_rows_at_once));
      out_.set(block.left, block.left - length);
      out_.set(block.start, block.start + length);
    });
  }

  /// `visit` gets the line and the step of each of this work-item's share of an operand's block.
  void for_share(const TileOperand& operand,
                 const std::function<void(Value, Value, Value)>& visit) {
    const Value lines = space_.tile(dimensions_[operand.side]);
    out_.count("share", out_.number(0), lines * gpu_depth / group_size, LoopKind::unrolled,
               [&](Value share) {
                 const Value at = out_.let("at", worker_[2] + share * group_size);
                 operand.runs_along_loop ? visit(share, at / gpu_depth, at % gpu_depth)
                                         : visit(share, at % lines, at / lines);
               });
  }

  /// Two stages take turns, so that each block needs only one barrier.
  void write_for_gpus(Slice& block) {
    const std::vector<TileOperand>& operands = block.body.operands;
    const Value zero = out_.number(0);
    const Value side = out_.let("side", zero);
    std::vector<Value> fetched;
    out_.end_turn();
    for (const TileOperand& each : operands) {
      const Type* type = each.value->type;
      // The padding keeps a column's stores in different banks.
      const Type* line =
          build_.types.array(type, most_per_worker * workers_across + widest_load / type->size);
      const Type* both = build_.types.array(build_.types.array(line, gpu_depth), 2);
      block.stages.push_back(out_.local_for_turn(each.value->name + "s", both)[side]);
      fetched.push_back(out_.array(each.value->name + "_next", type,
                                   most_per_worker * workers_across * gpu_depth / group_size));
    }
    // What lies past the launch or the loop gets the last of each.
    const auto fetch = [&](int ahead) {
      out_.when(block.left > ahead, [&] {
        const Value last =
            out_.let("last", (block.left - (ahead + 1)).at_most(gpu_depth).as(zero->type));
        for (std::size_t i = 0; i < operands.size(); ++i) {
          for_share(operands[i], [&](Value share, Value line, Value step) {
            out_.set(fetched[i][share],
                     operand_at(block, operands[i], line.at_most(lines_[operands[i].side] - 1),
                                step.at_most(last) + ahead));
          });
        }
      });
    };
    const auto publish = [&] {
      for (std::size_t i = 0; i < operands.size(); ++i) {
        for_share(operands[i], [&](Value share, Value line, Value step) {
          out_.set(block.stages[i][step][line], fetched[i][share]);
        });
      }
      out_.run("clk_local_barrier");
    };
    const auto iterate_to = [&](Value length, LoopKind kind) {
      out_.count("step", zero, length, kind, [&](Value step) {
        for_parts(0, LoopKind::unrolled, [&] { iterate(block, step); });
      });
    };
    fetch(0);
    out_.loop(block.left >= gpu_depth, [&] {
      publish();
      fetch(gpu_depth);
      iterate_to(out_.number(gpu_depth), LoopKind::unrolled);
      out_.set(block.left, block.left - gpu_depth);
      out_.set(block.start, block.start + gpu_depth);
      out_.set(side, side.apply(Op::bit_xor, 1));
    });
    publish();
    iterate_to(block.left.as(zero->type), LoopKind::serial);
    out_.run("clk_local_barrier");
  }

  Variable* part_named(const char* name) {
    return build_.module.add(Variable{.name = name, .type = build_.types.i32()});
  }

  Table& table_;
  Builder& build_;
  Writer out_{build_, table_.kernel.location};
  IndexSpace space_{out_, table_.kernel};
  Function flat_;
  std::array<int, 2> dimensions_;  // of the tile's rows and columns, which are its two sides
  std::array<Variable*, 2> tiled_;
  ClosedForms forms_{build_, table_.kernel, flat_, true};
  JointLoops joint_{out_, forms_, {tiled_[0], tiled_[1]}};
  std::array<Variable*, 2> parts_{part_named("row"), part_named("column")};

  std::map<const Stmt*, StagedBody> bodies_;
  std::uint64_t widest_operand_ = 4;
  bool is_plain_ = true;  // the arithmetic
  bool divides_ = false;
  std::optional<Limit> trips_;
  Location location_;

  Point first_;
  std::vector<Value> lines_;   // how many of the tile's rows and columns the launch has
  std::vector<Value> worker_;  // its row and column in the group, and its id
};

}  // namespace

bool add_staged_tiles(Table& table, const Function& flat) {
  for (int d = table.kernel.rank - 2; d >= 0; --d) {
    if (Tiler(table, flat, d).run()) return true;
  }
  return false;
}

}  // namespace clkc::schedule
