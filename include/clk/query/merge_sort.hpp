// A stable sort for any comparator: each pass merges pairs of runs into runs twice as long.
//
// A pass is shared out in pieces of its output, so it stays parallel when only two runs are left.
// Where runs are longer than pieces, it first finds the cuts that give each piece its inputs. The
// first launch does all the passes that stay within a piece.
//
// A comparator that is no ordering can make searches disagree. So the cuts, and those within each
// tile, are checked before anything moves. If they would lose an element, the inputs keep their
// order.
#pragma once

#include <bit>
#include <clk/atomic.hpp>
#include <clk/groups.hpp>
#include <clk/query/merge_runs.hpp>
#include <clk/query/merge_tile.hpp>
#include <clk/query/partition.hpp>
#include <clk/query/sort_arrays.hpp>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace clk::detail {

template <class Key, class Value, class Less>
struct merge_pass {
  using runs = run_pair<std::size_t>;
  using tile = merge_tile<Key, Value>;

  sort_arrays<Key, Value> from;
  sort_arrays<Key, Value> to;
  Less less;
  std::size_t width;
  std::size_t piece_size;
  buffer<std::size_t> cuts;        // where the left run stands at the start of each piece
  buffer<std::uint32_t> crossing;  // 1 if the cuts would give two pieces the same input

  [[nodiscard]] std::size_t size() const { return from.keys.size(); }
  [[nodiscard]] std::size_t pieces() const { return (size() - 1) / piece_size + 1; }
  bool operator()(std::size_t i, std::size_t j) const {
    const Key* const keys = from.keys.data();
    return static_cast<bool>(less(keys[i], keys[j]));
  }

  [[nodiscard]] runs inputs_between_cuts(std::size_t piece) const {
    const std::size_t first = piece * piece_size;
    const runs all = runs::around(first, width, size());
    const runs own = all.rest(first - all.left, cuts.data()[piece]);
    if (all.right_end - first <= piece_size) return own;
    const runs next = all.rest(first + piece_size - all.left, cuts.data()[piece + 1]);
    return {own.left, next.left, own.right, next.right};
  }

  [[nodiscard]] bool cuts_cross(std::size_t piece) const {
    const runs own = inputs_between_cuts(piece);
    return own.left > own.left_end || own.right > own.right_end;
  }

  [[nodiscard]] runs inputs_of(std::size_t piece, bool any_cuts_cross) const {
    if (!any_cuts_cross) return inputs_between_cuts(piece);
    const std::size_t first = piece * piece_size;
    return {first, smaller(first + piece_size, size()), size(), size()};
  }
};

template <class Pass>
struct find_cuts {
  Pass pass;

  void operator()(std::size_t piece) const {
    const std::size_t first = piece * pass.piece_size;
    const auto all = Pass::runs::around(first, pass.width, pass.size());
    if (piece == 0) *pass.crossing.data() = 0;
    // This comes first in case the comparator faults.
    pass.cuts.data()[piece] = smaller(first, all.left_end);
    pass.cuts.data()[piece] = all.left_after(first - all.left, pass);
  }
};

template <class Pass>
struct check_cuts {
  Pass pass;

  void operator()(std::size_t piece) const {
    if (pass.cuts_cross(piece)) atomic_ref(*pass.crossing.data()).store(1);
  }
};

template <class Arrays, class Less>
void merge_between(const Arrays& from, const Arrays& to, const Less& less,
                   const run_pair<std::size_t>& runs, std::size_t first) {
  const auto* const keys = from.keys.data();
  detail::merge_runs(
      runs, first,
      [&](std::size_t i, std::size_t j) { return static_cast<bool>(less(keys[i], keys[j])); },
      [&](std::size_t output, std::size_t input) { to.set(output, from, input); });
}

/// Its passes go there and back, so it leaves the elements in `pass.from`.
template <class Pass>
struct sort_within_chunks {
  Pass pass;

  void operator()(item<1> it) const {
    const std::size_t first = it.group_id() * pass.piece_size;
    const std::size_t last = smaller(first + pass.piece_size, pass.size());
    for (std::size_t width = 1; width < last - first; width *= 4) {
      merge_all(pass.from, pass.to, first, last, width);
      merge_all(pass.to, pass.from, first, last, 2 * width);
    }
  }

  void merge_all(const auto& from, const auto& to, std::size_t first, std::size_t last,
                 std::size_t width) const {
    for (std::size_t start = first; start < last; start += 2 * width) {
      const std::size_t middle = smaller(start + width, last);
      detail::merge_between(from, to, pass.less,
                            {start, middle, middle, smaller(middle + width, last)}, start);
    }
  }
};

template <class Pass>
struct merge_chunks {
  Pass pass;

  void operator()(item<1> it) const {
    detail::merge_between(pass.from, pass.to, pass.less,
                          pass.inputs_of(it.group_id(), *pass.crossing.data() != 0),
                          it.group_id() * pass.piece_size);
  }
};

template <class Pass>
struct sort_within_tiles {
  using tile = typename Pass::tile;

  Pass pass;

  void operator()(item<1> it) const {
    CLK_LOCAL tile shared;
    const auto [id, first, count] = tile::place_of(it, pass.size());
    const auto input = [start = first](unsigned i) { return start + i; };
    const auto less = tile::ordering(pass.from, pass.less, count, input);
    shared.load(pass.from, count, id, input);
    shared.sort_own_run(count, id, less);
    CLK_ROLLED
    for (unsigned items = 1; items < tile::items; items *= 2) {
      const unsigned start = smaller((id & ~(2 * items - 1)) * tile::per_item, count);
      const unsigned middle = smaller(start + items * tile::per_item, count);
      shared.merge({start, middle, middle, smaller(middle + items * tile::per_item, count)}, id,
                   less);
    }
    it.barrier();  // it may store over its input
    shared.store(pass.to, first, pass.from, count, id, input);
  }
};

template <class Pass>
struct merge_tiles {
  using tile = typename Pass::tile;
  /// So few cuts are checked sooner by every group than by another launch.
  static constexpr unsigned most_checked = 2 * tile::items;

  Pass pass;

  void operator()(item<1> it) const {
    CLK_LOCAL tile shared;
    const auto [id, first, count] = tile::place_of(it, pass.size());
    const std::size_t pieces = it.group_count();
    bool cuts_cross = pieces > most_checked && *pass.crossing.data() != 0;
    for (unsigned turn = 0; turn < most_checked / tile::items; ++turn) {
      const unsigned piece = turn * tile::items + id;
      if (pieces <= most_checked && piece < pieces) cuts_cross |= pass.cuts_cross(piece);
    }
    const auto between_cuts = pass.inputs_of(it.group_id(), false);
    const auto inputs = it.any(cuts_cross) ? pass.inputs_of(it.group_id(), true) : between_cuts;
    // It counts through the tile's share of the left run, and on through that of the right.
    const auto middle = static_cast<unsigned>(inputs.left_end - inputs.left);
    const auto input = [&](unsigned i) {
      return (i < middle ? inputs.left : inputs.right - middle) + i;
    };
    shared.load(pass.from, count, id, input);
    shared.merge({0, middle, middle, count}, id,
                 tile::ordering(pass.from, pass.less, count, input));
    shared.store(pass.to, first, pass.from, count, id, input);
  }
};

template <class Pass>
void cut_into_pieces(Pass& pass, std::size_t checked_by_groups) {
  if (pass.crossing.empty()) pass.crossing = {1, uninitialized};
  if (pass.cuts.size() < pass.pieces()) pass.cuts = {pass.pieces(), uninitialized};
  clk::parallel_for(pass.pieces(), find_cuts<Pass>{pass});
  if (pass.pieces() > checked_by_groups) clk::parallel_for(pass.pieces(), check_cuts<Pass>{pass});
}

// These two leave the elements in `pass.from`, also if they throw.

template <class Pass>
void merge_in_tiles(Pass& pass) {
  using tile = typename Pass::tile;
  pass.width = pass.piece_size = tile::size;
  const auto tiles = groups(pass.pieces() * tile::items, tile::items);
  // Starting in place can spare a copy at the end.
  const bool is_in_place = tile::works_in_place && std::bit_width(pass.pieces() - 1) % 2 == 0;
  Pass first = pass;
  if (is_in_place) first.to = pass.from;
  clk::parallel_for(tiles, sort_within_tiles<Pass>{first});
  if (!is_in_place) std::swap(pass.from, pass.to);
  for (; pass.width < pass.size(); pass.width *= 2) {
    detail::cut_into_pieces(pass, merge_tiles<Pass>::most_checked);
    clk::parallel_for(tiles, merge_tiles<Pass>{pass});
    std::swap(pass.from, pass.to);
  }
}

template <class Pass>
void merge_in_chunks(Pass& pass) {
  constexpr std::size_t shortest = 2048;  // that pays for the launches that cut it
  pass.piece_size = std::bit_ceil(round_up(split_into_chunks(pass.size()).part_size, shortest));
  clk::parallel_for(groups(pass.pieces(), 1), sort_within_chunks<Pass>{pass});
  for (pass.width = pass.piece_size; pass.width < pass.size(); pass.width *= 2) {
    detail::cut_into_pieces(pass, 0);
    clk::parallel_for(groups(pass.pieces(), 1), merge_chunks<Pass>{pass});
    std::swap(pass.from, pass.to);
  }
}

template <class Key, class Value, class Less>
void merge_sort(const sort_arrays<Key, Value>& arrays, const Less& less) {
  merge_pass<Key, Value, Less> pass{arrays, arrays.make_scratch(), less, 0, 0, {}, {}};
  if (!try_tiles([&] { detail::merge_in_tiles(pass); })) detail::merge_in_chunks(pass);
  arrays.copy_from(pass.from);
}

}  // namespace clk::detail
