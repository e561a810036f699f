#include "schedule/jam_items.hpp"

#include <algorithm>
#include <map>

#include "analysis/accesses.hpp"
#include "analysis/loops.hpp"
#include "analysis/terms.hpp"
#include "analysis/usage.hpp"
#include "ir/clone.hpp"
#include "ir/walk.hpp"
#include "schedule/index_space.hpp"
#include "schedule/jam.hpp"
#include "schedule/line_reuse.hpp"
#include "schedule/nest.hpp"
#include "schedule/speculation.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

constexpr std::uint16_t longest_side = 8;
constexpr std::uint64_t register_bytes = 128;  // for the variables of all items together
constexpr std::size_t heaviest_unrolled = 40'000;
constexpr double worthwhile_share = 0.7;  // of the loads that remain

using Tile = std::array<std::uint16_t, 3>;

std::size_t accesses_in(const Block& block) {
  std::size_t count = 0;
  for_each_node(block, [&](const Expr* node) { count += is_global_access(node) ? 1 : 0; });
  return count + (any_statement(block, is_long_loop) ? 16 * count : 0);
}

/// Keeps only the busier side of a guard such as a stencil's test for the border, and gives the
/// condition for that side.
Value peel_guards(Writer& out, const ClosedForms& forms, Block& body) {
  Value condition = out.of(out.build.boolean(true));
  for (auto guard = body.begin(); guard != body.end();) {
    const Expr* test = guard->is(Kind::if_) ? forms.of(guard->value) : nullptr;
    const bool takes_body = accesses_in(guard->body) >= accesses_in(guard->other);
    const Block kept = takes_body ? guard->body : guard->other;
    if (test == nullptr || !is_harmless(test) || 2 * accesses_in(kept) <= accesses_in(body)) {
      ++guard;
      continue;
    }
    condition = condition && (takes_body ? out.of(test) : !out.of(test));
    guard = body.insert(body.erase(guard), kept.begin(), kept.end());
  }
  return condition;
}

/// Counts the distinct places that a tile of items loads, for each item.
class Reuse {
 public:
  explicit Reuse(const Function& flat) : flat_(flat) {}

  double loads_per_item(const Tile& tile) {
    std::map<std::uint64_t, std::uint64_t> weights;
    double stores = 0;
    for (std::uint64_t outer = 0; outer < tile[0]; ++outer) {
      for (std::uint64_t inner = 0; inner < tile[1]; ++inner) {
        for (const Touch& touch : touches_at(outer, inner)) {
          if (touch.is_store) stores += static_cast<double>(touch.weight);
          if (!touch.is_store)
            weights[touch.address] = std::max(weights[touch.address], touch.weight);
        }
      }
    }
    double total = stores;
    for (const auto& [address, weight] : weights) total += static_cast<double>(weight);
    return total / (tile[0] * tile[1]);
  }

 private:
  const std::vector<Touch>& touches_at(std::uint64_t outer, std::uint64_t inner) {
    const auto [entry, is_new] = samples_.try_emplace({outer, inner});
    if (is_new)
      entry->second =
          sample_accesses(flat_, {{flat_.parameters[0], outer}, {flat_.parameters[1], inner}});
    return entry->second;
  }

  const Function& flat_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::vector<Touch>> samples_;
};

/// Each doubling must save a tenth of the loads. Gives the steps on the way, the largest first.
std::vector<Tile> choose_tiles(const Function& flat, std::uint64_t most_items) {
  Reuse reuse(flat);
  const double alone = reuse.loads_per_item({1, 1, 1});
  std::vector<Tile> tiles;
  Tile tile{1, 1, 1};
  for (double loads = alone; std::uint64_t{2} * tile[0] * tile[1] <= most_items;) {
    Tile best = tile;
    double fewest = 0.9 * loads;
    for (std::size_t d = 0; d + 1 < flat.parameters.size(); ++d) {
      Tile larger = tile;
      larger[d] *= 2;
      const double found = larger[d] <= longest_side ? reuse.loads_per_item(larger) : fewest;
      if (found < fewest) best = larger, fewest = found;
    }
    if (best == tile) break;
    tile = best;
    loads = fewest;
    if (loads < worthwhile_share * alone) tiles.insert(tiles.begin(), tile);
  }
  return tiles;
}

std::vector<Use> uses_of(const std::vector<Tile>& tiles) {
  std::vector<Use> uses;
  for (std::size_t i = 0; i < tiles.size(); i += 2) {
    const Tile& tile = tiles[i];
    Use& use = uses.emplace_back(Use{.name = "jammed_" + std::to_string(tile[0] * tile[1]),
                                     .tile = tile,
                                     .limits = {items_per_unit(384 * tile[0] * tile[1])}});
    // What is left over at an edge runs item by item.
    for (const int d : {0, 1}) {
      if (tile[d] > 1) use.limits.push_back(extent_from(d, 2 * tile[d]));
    }
  }
  return uses;
}

void mark_windows(Block& body) {
  const auto is_shared_loop = [](const Stmt& each) {
    return is_long_loop(each) && !is_stretch(each);
  };
  for_each_statement(body, [&](Stmt& loop) {
    if (is_shared_loop(loop) && loop.text.empty() && !any_statement(loop.body, is_shared_loop))
      loop.loop_kind = LoopKind::window;
  });
}

/// Writes each address as what a tile shares, plus what unrolling makes constant. A driver then
/// sees which loads are the same, however the source orders its sums.
void split_addresses(Writer& out, const ClosedForms& forms, Function& flat, const Copies& copies,
                     VariableSet unrolled) {
  Builder& build = out.build;
  for_each_statement(flat.body, [&](const Stmt& each) {
    const std::optional<CountedLoop> counted = as_counted_loop(each);
    if (counted && (!is_long_loop(each) || each.loop_kind == LoopKind::unrolled_if_fixed))
      unrolled.insert(counted->counter->variable);
  });
  unrolled.erase(nullptr);
  Terms terms(build, Terms::Width::exact);
  build.rewrite(flat.body, [&](const Expr* node, bool) {
    const Expr* pointer = node->op == Op::deref ? forms.of(node->operand()) : nullptr;
    const Argument* range = pointer != nullptr ? forms.range_of(pointer) : nullptr;
    if (range == nullptr || range->variable->type != pointer->type) return node;
    for (const auto& [index, value] : copies.indexes)
      pointer = substituted(build, pointer, index, value);
    const std::optional<Term> element =
        (terms.of(pointer) - terms.of(out.of(range->variable)))
            .divided_by(static_cast<std::int64_t>(pointer->type->element->size));
    if (!element) return node;
    std::array<Term, 2> parts;
    for (const auto& [product, factor] : element->factors) {
      bool is_constant = product.empty();
      for (const std::size_t number : product) {
        const Expr* atom = terms.atom(number);
        if (!atom->operands.empty() && !is_constant_path(atom)) return node;
        is_constant |= unrolled.contains(atom->variable);
      }
      parts.at(is_constant ? 1 : 0).factors.emplace(product, factor);
    }
    const Expr* moved = out.of(range->variable);
    for (const Term& part : parts) {
      const Expr* amount = terms.as_expression(part, build.types.i64());
      if (amount == nullptr) return node;
      moved = build.pointer_add(moved, amount);
    }
    return build.with_operands(node, {moved});
  });
}

/// Some work-items' loads in a loop that they go through alone are not shared.
bool loops_alone(const Block& body) {
  return any_statement(body, [](const Stmt& each) {
    return is_stretch(each) && any_statement(each.body, is_long_loop);
  });
}

}  // namespace

void add_jammed_items(Table& table, const Function& nest, const ShortLoops& short_loops) {
  Builder& build = table.build;
  Writer out(build, table.kernel.location);
  IndexSpace space(out, table.kernel);
  Function flat = clone(build, nest);
  const Value passes = peel_guards(out, ClosedForms(build, table.kernel, flat, false), flat.body);
  const bool has_long_loops = any_statement(flat.body, [](const Stmt& each) {
    return is_long_loop(each) && each.loop_kind != LoopKind::unrolled_if_fixed;
  });
  const Function sampled = flat;
  const bool is_line = table.kernel.rank == 1;
  const std::optional<LineReuse> reuse = is_line ? reuse_on_line(table, flat) : std::nullopt;
  if (is_line && !reuse) return;
  const int tiled = std::max(space.last(), 1);

  IndexSpace::Tiling tiling;
  std::vector<Variable*> parts;
  Point first;
  Copies copies{out.number(0), 1, {}};
  Uniformity::Given given;
  for (int d = 0; d < tiled; ++d) {
    Variable* index = flat.parameters[d];
    tiling.tiled.push_back(d);
    parts.push_back(
        build.module.add(Variable{.name = index->name + "_part", .type = build.types.i32()}));
    first.push_back(
        out.of(build.module.add(Variable{.name = index->name + "_top", .type = index->type})));
    copies.slot = out.of(copies.slot) * longest_side + out.of(parts[d]);
    copies.capacity *= longest_side;
    copies.indexes.emplace_back(index, first[d] + out.of(parts[d]));
    given.varying.insert(index);
  }
  given.varying.insert(parts.begin(), parts.end());
  split_addresses(out, ClosedForms(build, table.kernel, flat, false), flat, copies,
                  {parts.begin(), parts.end()});
  tidy_nest(build, flat);
  gather_stretches(flat.body, Uniformity(flat.body, given));
  const bool shares_loops = !loops_alone(flat.body);
  const std::optional<std::uint64_t> item_bytes = expand_scalars(build, flat.body, copies);
  if (!shares_loops || !item_bytes || !Usage(flat.body).is_fixed(flat.parameters.back())) return;
  const std::uint64_t most_items =
      std::min({std::uint64_t{has_long_loops ? 32U : 16U},
                register_bytes / std::max<std::uint64_t>(*item_bytes, 4),
                heaviest_unrolled / weight_when_unrolled(sampled.body)});
  const std::vector<Use> uses = is_line ? uses_on_line(table, *reuse, most_items)
                                        : uses_of(choose_tiles(sampled, most_items));
  if (uses.empty()) return;
  if (is_line && reuse->has_windows) mark_windows(flat.body);

  const std::function<void(int, const Writer::Code&)> for_parts = [&](int d,
                                                                      const Writer::Code& body) {
    if (d == tiled) return body();
    out.count(parts[d], out.number(0), space.tile(d), LoopKind::unrolled,
              [&](Value) { for_parts(d + 1, body); });
  };
  map_stretches(flat.body, [&](Block stretch) {
    return out.block([&] { for_parts(0, [&] { out.add(std::move(stretch)); }); });
  });
  const auto name_indexes = [&](const Point& at) {
    for (int d = 0; d < tiled; ++d) out.let(first[d]->variable, at[d]);
    if (!is_line) out.let(flat.parameters.back(), at.back());
  };
  if (!passes->is_literal()) {
    tiling.is_wanted = [&](const Point& at) {
      name_indexes(at);
      const Value all_pass = out.let("all_pass", build.boolean(true));
      for_parts(0, [&] {
        for (const auto& [index, value] : copies.indexes) out.let(index, value);
        out.set(all_pass, all_pass && passes);
      });
      return all_pass;
    };
  }
  Block code = out.block([&] {
    space.each_tile(
        tiling, [&](const Point& at) { name_indexes(at), out.add(flat.body); },
        space.calling(table.kernel.item));
  });

  table.add({.description = "give each work-item several items, which share their loads",
             .code = tidied(build, std::move(code)),
             .uses = short_loops.with_fixed_sizes(uses),
             .needs = needs::distinct_ranges});
}

}  // namespace clkc::schedule
