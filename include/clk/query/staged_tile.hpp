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

namespace clk::detail {

/// Sets `ballots[row]` to a bit for each lane of item `id`'s warp that has bit `row` in `votes`.
/// The whole group must call it, with a barrier between calls.
template <class Tile>
void warp_ballots(unsigned id, unsigned votes, std::uint32_t (&ballots)[Tile::per_item]) {
#ifdef __CLKC__
  if (cl::clk_has_warps()) {
    for (unsigned row = 0; row < Tile::per_item; ++row) {
      ballots[row] = cl::clk_warp_ballot(votes & 1U << row);
    }
    return;
  }
#endif
  CLK_LOCAL std::uint32_t masks[Tile::items];
  const unsigned lane = id % warp_size;
  masks[id] = 0;
  local_barrier();
  for (unsigned row = 0; row < Tile::per_item; ++row) {
    if ((votes & 1U << row) != 0) atomic_ref(masks[id - lane + row]).fetch_or(1U << lane);
  }
  local_barrier();
  for (unsigned row = 0; row < Tile::per_item; ++row) ballots[row] = masks[id - lane + row];
}

/// Every item of the group must call the member functions.
template <class T>
struct staged_tile {
  using shape = tile_of<T>;
  static constexpr unsigned warps = shape::items / warp_size;

  /// Each warp has a contiguous share of the rows.
  struct warp_share {
    static constexpr unsigned items = warp_size;
    static constexpr unsigned per_item = shape::per_item;
    static constexpr unsigned size = items * per_item;
  };

  static unsigned place(unsigned id, unsigned row) {
    return id / warp_size * warp_share::size + id % warp_size + row * warp_size;
  }

  slot<T> elements[shape::size];

  /// Stages the `count` positions from `first`, and gives the number of elements.
  template <class P>
  unsigned load(const P& pipeline, std::size_t first, unsigned count, unsigned id) {
    const unsigned start = smaller(id / warp_size * warp_share::size, count);
    unsigned rows_present = 0;
    detail::visit_tile<warp_share>(pipeline, first + start,
                                   smaller(count - start, warp_share::size), id % warp_size,
                                   [&](unsigned row, const auto& element) {
                                     elements[place(id, row)].set(static_cast<T>(element));
                                     rows_present |= 1U << row;
                                   });
    if constexpr (P::filtered) count = close_gaps(id, rows_present);
    local_barrier();
    return count;
  }

  /// Joins each item's run, and scans those results.
  template <class Op>
  [[nodiscard]] scanned<T> scan_runs(unsigned count, unsigned id, const Op& op) const {
    const unsigned start = id * shape::per_item;
    slot<T> joined = elements[start];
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
    for (unsigned row = 0; row < shape::per_item; ++row) {
      if (place(id, row) < count) {
        output(own_first + std::size_t{row} * warp_size, elements[place(id, row)].get());
      }
    }
  }

 private:
  unsigned close_gaps(unsigned id, unsigned rows_present) {
    CLK_LOCAL unsigned warp_counts[warps];
    const unsigned lane = id % warp_size;
    std::uint32_t ballots[shape::per_item];
    warp_ballots<shape>(id, rows_present, ballots);

    slot<T> own[shape::per_item];
    unsigned in_warp = 0;
    for (unsigned row = 0; row < shape::per_item; ++row) {
      own[row] = elements[place(id, row)];
      in_warp += count_of(ballots[row]);
    }
    if (lane == 0) warp_counts[id / warp_size] = in_warp;
    local_barrier();

    unsigned next = 0;
    unsigned total = 0;
    for (unsigned warp = 0; warp < warps; ++warp) {
      if (warp == id / warp_size) next = total;
      total += warp_counts[warp];
    }
    for (unsigned row = 0; row < shape::per_item; ++row) {
      if ((rows_present & 1U << row) != 0) {
        elements[next + count_of(ballots[row] & ((1U << lane) - 1))] = own[row];
      }
      next += count_of(ballots[row]);
    }
    return total;
  }

  static unsigned count_of(std::uint32_t lanes) {
    return static_cast<unsigned>(std::popcount(lanes));
  }
};

}  // namespace clk::detail
