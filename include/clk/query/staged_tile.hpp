// A tile of elements in local memory, in order and without the gaps that a filter leaves.
//
// It is filled and emptied by rows of neighbouring elements, as global memory likes. In between,
// each item takes a run of consecutive ones, as an operator that does not commute needs.
#pragma once

#include <bit>
#include <clk/atomic.hpp>
#include <clk/detail/slot.hpp>
#include <clk/groups.hpp>
#include <clk/query/partition.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace clk::detail {

/// Barriers and waiting cost a group the same for any size of tile, so this one takes nearly all of
/// 32 KiB. A filter needs more of that for its counts, and more again if it also scans its
/// elements.
template <class T, bool Filtered, bool OnlyCounts = false>
using large_tile = tile_shape<tile_of<T>::items, odd_run(sizeof(T),
                                                         !Filtered    ? 108
                                                         : OnlyCounts ? 104
                                                                      : 92,
                                                         31)>;

/// Which lanes of item `id`'s warp have each bit of `votes`. The whole group must make one and ask
/// it, with a barrier between one and the next.
template <class Tile>
class warp_votes {
 public:
  warp_votes(unsigned id, unsigned votes) : first_(id - id % warp_size), votes_(votes) {
#ifdef __CLKC__
    if (cl::clk_has_warps()) return;
#endif
    masks()[id] = 0;
    local_barrier();
    for (unsigned row = 0; row < Tile::per_item; ++row) {
      if ((votes & 1U << row) != 0)
        atomic_ref(masks()[(first_ + row) % Tile::items]).fetch_or(1U << id % warp_size);
    }
    local_barrier();
  }

  [[nodiscard]] std::uint32_t lanes_with(unsigned row) const {
#ifdef __CLKC__
    if (cl::clk_has_warps()) return cl::clk_warp_ballot(votes_ & 1U << row);
#endif
    return masks()[(first_ + row) % Tile::items];
  }

 private:
  static std::uint32_t* masks() {
    CLK_LOCAL std::uint32_t words[Tile::items];
    return words;
  }

  unsigned first_;
  unsigned votes_;
};

/// Every item of the group must call the member functions.
template <class T, class Shape>
struct staged_tile {
  using shape = Shape;
  static constexpr unsigned warps = shape::items / warp_size;

  /// Each warp has a contiguous share of the rows.
  using warp_share = tile_shape<warp_size, shape::per_item>;

  static unsigned place(unsigned id, unsigned row) {
    return id / warp_size * warp_share::size + id % warp_size + row * warp_size;
  }

  slot<T> elements[shape::size];
  unsigned before_warp[warps];  // how many elements the earlier warps have

  /// Stages the `count` positions from `first`, and gives the number of elements.
  template <class P>
  unsigned load(const P& pipeline, std::size_t first, unsigned count, unsigned id) {
    [[maybe_unused]] const unsigned rows_present = load_with_gaps(pipeline, first, count, id);
    if constexpr (P::filtered) {
      slot<T> own[shape::per_item];
      CLK_EACH_ROW
      for (unsigned row = 0; row < shape::per_item; ++row) own[row] = elements[place(id, row)];
      count = count_present(id, rows_present);
      visit_present(id, rows_present,
                    [&](unsigned index, unsigned row) { elements[index] = own[row]; });
    }
    local_barrier();
    return count;
  }

  /// Leaves each element at its position, and gives a bit for each of this item's rows that has
  /// one.
  template <class P>
  unsigned load_with_gaps(const P& pipeline, std::size_t first, unsigned count, unsigned id) {
    const unsigned start = smaller(id / warp_size * warp_share::size, count);
    unsigned rows_present = 0;
    detail::visit_tile<warp_share>(pipeline, first + start,
                                   smaller(count - start, warp_share::size), id % warp_size,
                                   [&](unsigned row, const auto& element) {
                                     elements[place(id, row)].set(static_cast<T>(element));
                                     rows_present |= 1U << row;
                                   });
    return rows_present;
  }

  unsigned count_present(unsigned id, unsigned rows_present) {
    const scanned<unsigned> counts =
        detail::group_scan({id, shape::items}, count_of(rows_present), std::plus<unsigned>{});
    if (id % warp_size == 0) before_warp[id / warp_size] = id == 0 ? 0 : counts.before.get();
    warp_barrier();
    return counts.total.get();
  }

  /// After `count_present`, calls `visit(index, row)` for this item's elements. The index counts
  /// through the tile without its gaps.
  template <class Visit>
  void visit_present(unsigned id, unsigned rows_present, const Visit& visit) const {
    const warp_votes<shape> votes(id, rows_present);
    const std::uint32_t lanes_below = (1U << id % warp_size) - 1;
    unsigned next = before_warp[id / warp_size];
    CLK_EACH_ROW
    for (unsigned row = 0; row < shape::per_item; ++row) {
      const std::uint32_t lanes = votes.lanes_with(row);
      if ((rows_present & 1U << row) != 0) visit(next + count_of(lanes & lanes_below), row);
      next += count_of(lanes);
    }
  }

  /// Joins each item's run, and scans those results.
  template <class Op>
  [[nodiscard]] scanned<T> scan_runs(unsigned count, unsigned id, const Op& op) const {
    const unsigned start = id * shape::per_item;
    slot<T> joined = elements[start];
    CLK_EACH_ROW
    for (unsigned k = 1; k < shape::per_item; ++k) {
      if (start + k < count) joined.set(op(joined.get(), elements[start + k].get()));
    }
    const unsigned runs = (count + shape::per_item - 1) / shape::per_item;
    return detail::group_scan_slots({id, shape::items, runs}, joined, op);
  }

  /// An item reads just the slots that it fills in the next `load`, so no barrier need follow.
  template <class Output>
  void store(const Output& output, std::size_t first, unsigned count, unsigned id) const {
    const std::size_t own_first = first + place(id, 0);
    CLK_EACH_ROW
    for (unsigned row = 0; row < shape::per_item; ++row) {
      if (place(id, row) < count) {
        output(own_first + std::size_t{row} * warp_size, elements[place(id, row)].get());
      }
    }
  }

 private:
  static unsigned count_of(std::uint32_t lanes) {
    return static_cast<unsigned>(std::popcount(lanes));
  }
};

}  // namespace clk::detail
