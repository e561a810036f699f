// The loops over a launch's indexes, mapped onto work-items. `clk::detail::grid` names the
// runtime's half of each mapping.
#pragma once

#include <vector>

#include "schedule/writer.hpp"

namespace clkc::schedule {

using Point = std::vector<Value>;  // an index for each dimension, of which 0 is the slowest

class IndexSpace {
 public:
  using Visit = std::function<void(const Point&)>;

  IndexSpace(Writer& out, const ir::Kernel& kernel) : out_(out), kernel_(kernel) {}

  [[nodiscard]] int last() const { return kernel_.rank - 1; }
  Value begin(int dimension);
  Value end(int dimension);
  Value tile(int dimension);
  Value depth();
  Value local_id();         // in a group that is one row of work-items
  Value linear_local_id();  // in one of two dimensions

  /// A name like "x_first", after the user's own for that index.
  [[nodiscard]] std::string name(int dimension, const char* suffix) const;

  /// Runs one item through `item`, which takes the indexes and then `more`.
  void call(ir::Function* item, const Point& at, const std::vector<const ir::Expr*>& more = {});
  Visit calling(ir::Function* item);

  /// One index for each work-item.
  void each_index(const Visit& visit);

  /// A work-item takes every `apart`th of `tile(d)` indexes along each `tiled` dimension. If all
  /// are in the launch and `is_wanted`, `whole` gets the first. Else `visit` gets each that is.
  struct Tiling {
    std::vector<int> tiled;
    int apart = 1;  // or the size of the group, which then shares the tile
    std::function<Value(const Point& first)> is_wanted = {};
  };
  void each_tile(const Tiling& tiling, const Visit& whole, const Visit& visit);

  /// The contiguous chunk of the work-item's group. `row` gets the indexes of each row's start, and
  /// its end.
  void each_row_of_chunk(const std::function<void(const Point& first, Value end)>& row);
  void each_in_chunk(ir::LoopKind kind, const Visit& visit);

  /// Few work-items, which stride over all indexes.
  void each_by_strides(const Visit& visit);

  /// The first index of the group's tile, as `int`s.
  Point group_tile();
  /// Its first or last along one dimension, as a formula.
  Value tile_corner(int dimension, bool is_last);

  /// The same where `parts` groups share each tile.
  struct SplitTile {
    Point first;
    Value number;  // of the tile in the launch
    Value part;
  };
  SplitTile split_tile(Value parts);

 private:
  Value id(const char* query, int dimension);

  Writer& out_;
  const ir::Kernel& kernel_;
};

}  // namespace clkc::schedule
