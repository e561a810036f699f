#include "schedule/index_space.hpp"

#include <algorithm>
#include <array>

namespace clkc::schedule {

using namespace ir;

Value IndexSpace::begin(int dimension) {
  return out_.builtin("clk_begin", out_.build.types.launch_index(), {out_.number(dimension)});
}

Value IndexSpace::end(int dimension) {
  return out_.builtin("clk_end", out_.build.types.launch_index(), {out_.number(dimension)});
}

Value IndexSpace::tile(int dimension) {
  constexpr std::array names = {"CLK_TILE_0", "CLK_TILE_1", "CLK_TILE_2"};
  return out_.builtin(names.at(dimension), out_.build.types.i32(), {});
}

Value IndexSpace::depth() { return out_.builtin("CLK_STAGE_DEPTH", out_.build.types.i32(), {}); }

/// OpenCL's axis 0 is the fastest.
Value IndexSpace::id(const char* query, int dimension) {
  Types& types = out_.build.types;
  return out_.builtin(query, types.u64(), {out_.number(last() - dimension)})
      .as(types.launch_index());
}

Value IndexSpace::local_id() { return id("get_local_id", last()).as(out_.build.types.i32()); }

Value IndexSpace::linear_local_id() {
  if (last() == 0) return local_id();
  return local_id() + id("get_local_id", last() - 1) * id("get_local_size", last());
}

std::string IndexSpace::name(int dimension, const char* suffix) const {
  return kernel_.entry->parameters[dimension]->name + "_" + suffix;
}

void IndexSpace::call(Function* item, const Point& at, const std::vector<const Expr*>& more) {
  std::vector<const Expr*> arguments;
  arguments.reserve(at.size() + more.size());
  for (std::size_t d = 0; d < at.size(); ++d)
    arguments.push_back(out_.let(kernel_.entry->parameters[d], at[d]));
  arguments.insert(arguments.end(), more.begin(), more.end());
  out_.run(out_.build.call(item, std::move(arguments), kernel_.location));
}

IndexSpace::Visit IndexSpace::calling(Function* item) {
  return [this, item](const Point& at) { call(item, at); };
}

void IndexSpace::each_index(const Visit& visit) {
  Point at;
  Value is_inside = out_.of(out_.build.boolean(true));
  for (int d = 0; d <= last(); ++d) {
    at.push_back(out_.let(name(d, "at"), begin(d) + id("get_global_id", d)));
    is_inside = is_inside && at[d] < end(d);
  }
  out_.when(is_inside, [&] { visit(at); });
}

void IndexSpace::each_tile(const Tiling& tiling, const Visit& whole, const Visit& visit) {
  const auto is_tiled = [&](int d) { return std::ranges::count(tiling.tiled, d) != 0; };
  Point first;
  Value starts_inside = out_.of(out_.build.boolean(true));
  Value ends_inside = starts_inside;
  for (int d = 0; d <= last(); ++d) {
    const Value offset = !is_tiled(d) ? id("get_global_id", d)
                         : tiling.apart == 1
                             ? id("get_global_id", d) * tile(d)
                             : id("get_group_id", d) * tile(d) + id("get_local_id", d);
    first.push_back(out_.let(name(d, "first"), begin(d) + offset));
    starts_inside = starts_inside && first[d] < end(d);
    if (is_tiled(d)) ends_inside = ends_inside && first[d] + (tile(d) - tiling.apart) < end(d);
  }
  Point at = first;
  const std::function<void(std::size_t)> ragged = [&](std::size_t level) {
    if (level == tiling.tiled.size()) return visit(at);
    const int d = tiling.tiled[level];
    const Value stop = (first[d] + tile(d)).at_most(end(d));
    out_.count(
        name(d, "at"), first[d], stop, LoopKind::serial,
        [&](Value index) { at[d] = index, ragged(level + 1); }, out_.number(tiling.apart));
  };
  out_.when(starts_inside, [&] {
    if (tiling.is_wanted) {
      const Value is_whole = out_.let("is_whole", ends_inside);
      out_.when(is_whole, [&] { out_.set(is_whole, tiling.is_wanted(first)); });
      ends_inside = is_whole;
    }
    out_.when(ends_inside, [&] { whole(first); }, [&] { ragged(0); });
  });
}

void IndexSpace::each_row_of_chunk(const std::function<void(const Point&, Value)>& row) {
  Point at;
  Point ends;
  for (int d = 0; d <= last(); ++d) {
    const Value chunk =
        out_.builtin("clk_chunk", out_.build.types.launch_index(), {out_.number(d)});
    at.push_back(out_.let(name(d, "first"), begin(d) + id("get_group_id", d) * chunk));
    ends.push_back(out_.let(name(d, "end"),
                            out_.builtin("clk_chunk_end", at[d]->type, {out_.number(d), at[d]})));
  }
  const Point first = at;
  const std::function<void(int)> rows = [&](int d) {
    if (d == last()) return row(at, ends[d]);
    out_.count(name(d, "at"), first[d], ends[d], LoopKind::serial,
               [&](Value index) { at[d] = index, rows(d + 1); });
  };
  rows(0);
}

void IndexSpace::each_in_chunk(LoopKind kind, const Visit& visit) {
  each_row_of_chunk([&](Point at, Value end) {
    out_.count(name(last(), "at"), at.back(), end, kind,
               [&](Value index) { at.back() = index, visit(at); });
  });
}

void IndexSpace::each_by_strides(const Visit& visit) {
  Point at;
  const std::function<void(int)> stride = [&](int d) {
    if (d > last()) return visit(at);
    out_.count(
        name(d, "at"), begin(d) + id("get_global_id", d), end(d), LoopKind::serial,
        [&](Value index) { at.push_back(index), stride(d + 1); }, id("get_global_size", d));
  };
  stride(0);
}

Value IndexSpace::tile_corner(int dimension, bool is_last) {
  const Value first = begin(dimension) + id("get_group_id", dimension) * tile(dimension);
  return (is_last ? (first + tile(dimension)).at_most(end(dimension)) - 1 : first)
      .as(out_.build.types.i32());
}

Point IndexSpace::group_tile() {
  Point first;
  for (int d = 0; d <= last(); ++d)
    first.push_back(out_.let(name(d, "first"), tile_corner(d, false)));
  return first;
}

/// Groups that start together take the same part of neighbouring tiles, and so share its loads.
IndexSpace::SplitTile IndexSpace::split_tile(Value parts) {
  const Type* i32 = parts->type;
  SplitTile result{{}, out_.number(0), parts};
  for (int d = 0; d <= last(); ++d) {
    Value position = id("get_group_id", d).as(i32);
    Value tiles = id("get_num_groups", d).as(i32);
    if (d == last()) {
      tiles = out_.let("tiles", tiles / parts);
      result.part = out_.let("part", position / tiles);
      position = position % tiles;
    }
    result.number = result.number * tiles + position;
    result.first.push_back(out_.let(name(d, "first"), begin(d).as(i32) + position * tile(d)));
  }
  return result;
}

}  // namespace clkc::schedule
