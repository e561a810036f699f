// A stable sort for any comparator: each pass merges pairs of runs into runs twice as long.
//
// A pass is shared out in pieces of its output, so it stays parallel when only two runs are left.
// Where runs are longer than pieces, it first finds the cuts that give each piece its inputs. A
// tile merges indexes in local memory and then moves the elements by rows, whatever their size; its
// first launch does all the passes that stay within a tile.
//
// A comparator that is no ordering can make searches disagree. So the cuts, and the indexes of each
// tile, are checked before anything moves. If they would lose an element, the inputs keep their
// order.
#pragma once

#include <bit>
#include <clk/atomic.hpp>
#include <clk/groups.hpp>
#include <clk/query/merge_runs.hpp>
#include <clk/query/partition.hpp>
#include <clk/query/sort_arrays.hpp>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace clk::detail {

template <class Key, class Value, class Less>
struct merge_pass {
  using runs = run_pair<std::size_t>;

  sort_arrays<Key, Value> from;
  sort_arrays<Key, Value> to;
  Less less;
  std::size_t width;
  std::size_t piece_size;          // a power of two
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

  [[nodiscard]] runs inputs_of(std::size_t piece) const {
    if (*crossing.data() == 0) return inputs_between_cuts(piece);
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
    const auto own = pass.inputs_between_cuts(piece);
    if (own.left > own.left_end || own.right > own.right_end)
      atomic_ref(*pass.crossing.data()).store(1);
  }
};

template <class Pass>
struct merge_chunks {
  Pass pass;

  void operator()(item<1> it) const {
    const std::size_t first = it.group_id() * pass.piece_size;
    const std::size_t last = smaller(first + pass.piece_size, pass.size());
    const auto move = [&](std::size_t output, std::size_t input) {
      pass.to.set(output, pass.from, input);
    };
    if (pass.width < pass.piece_size) {
      detail::merge_whole_runs(first, last, pass.width, pass, move);
    } else {
      detail::merge_from_start(pass.inputs_of(it.group_id()), first, last, pass, move);
    }
  }
};

struct merge_tile {
  static constexpr unsigned items = 256;
  static constexpr unsigned per_item = 8;
  static constexpr unsigned size = items * per_item;

  /// Whether the first `count` of `order` are below `count` and all differ. The whole group must
  /// call it, and it has a barrier before it reads them.
  template <class Index>
  static bool is_permutation(const Index* order, unsigned count, unsigned id) {
    // Neighbouring indexes get different words, so that their atomics do not queue.
    constexpr unsigned words = size / 32;
    CLK_LOCAL std::uint32_t seen[words];
    CLK_LOCAL std::uint32_t repeats;
    if (id < words) seen[id] = 0;
    if (id == 0) repeats = 0;
    local_barrier();
    for (unsigned i = id; i < count; i += items) {
      const unsigned index = order[i];
      const std::uint32_t bit = 1U << index / words;
      if (index >= count || (atomic_ref(seen[index % words]).fetch_or(bit) & bit) != 0)
        atomic_ref(repeats).store(1);
    }
    local_barrier();
    return repeats == 0;
  }
};

template <class Pass>
struct sort_within_tiles {
  Pass pass;

  void operator()(item<1> it) const {
    CLK_LOCAL std::uint16_t orders[2][merge_tile::size];
    const auto id = static_cast<unsigned>(it.local_id());
    const std::size_t first = it.group_id() * merge_tile::size;
    const auto count = static_cast<unsigned>(smaller(pass.size() - first, merge_tile::size));
    const unsigned own = id * merge_tile::per_item;
    const unsigned own_end = smaller(own + merge_tile::per_item, count);

    for (unsigned i = id; i < count; i += merge_tile::items) {
      // Both, so that every index is valid even after the comparator has faulted.
      orders[0][i] = orders[1][i] = static_cast<std::uint16_t>(i);
    }
    local_barrier();
    unsigned current = 0;
    for (unsigned width = 1; width < merge_tile::size; width *= 2) {
      const std::uint16_t* const order = orders[current];
      current ^= 1;
      const auto less = [&](unsigned i, unsigned j) {
        return pass(first + order[i], first + order[j]);
      };
      const auto emit = [&](unsigned output, unsigned input) {
        orders[current][output] = order[input];
      };
      if (width < merge_tile::per_item) {
        detail::merge_whole_runs(own, own_end, width, less, emit);
      } else if (own < count) {
        detail::merge_stretch(run_pair<unsigned>::around(own, width, count), own, own_end, less,
                              emit);
      }
      local_barrier();
    }
    const bool is_sorted = merge_tile::is_permutation(orders[current], count, id);
    for (unsigned i = id; i < count; i += merge_tile::items) {
      pass.to.set(first + i, pass.from, first + (is_sorted ? orders[current][i] : i));
    }
  }
};

template <class Pass>
struct merge_tiles {
  Pass pass;

  void operator()(item<1> it) const {
    // It counts through the tile's share of the left run, and on through that of the right.
    CLK_LOCAL std::uint16_t order[merge_tile::size];
    const auto id = static_cast<unsigned>(it.local_id());
    const std::size_t first = it.group_id() * merge_tile::size;
    const auto count = static_cast<unsigned>(smaller(pass.size() - first, merge_tile::size));
    const auto inputs = pass.inputs_of(it.group_id());
    const auto middle = static_cast<unsigned>(inputs.left_end - inputs.left);
    const auto input = [&](unsigned i) {
      return i < middle ? inputs.left + i : inputs.right + (i - middle);
    };

    if (const unsigned own = id * merge_tile::per_item; own < count) {
      detail::merge_stretch(
          run_pair<unsigned>{0, middle, middle, count}, own,
          smaller(own + merge_tile::per_item, count),
          [&](unsigned right, unsigned left) {
            return pass(inputs.right + (right - middle), inputs.left + left);
          },
          [&](unsigned output, unsigned i) { order[output] = static_cast<std::uint16_t>(i); });
    }
    const bool is_merged = merge_tile::is_permutation(order, count, id);
    for (unsigned i = id; i < count; i += merge_tile::items) {
      // An item that has faulted may not see the verdict.
      pass.to.set(first + i, pass.from,
                  input(smaller<unsigned>(is_merged ? order[i] : i, count - 1)));
    }
  }
};

template <class Pass>
void cut_into_pieces(Pass& pass, std::size_t piece_size) {
  pass.piece_size = piece_size;
  if (pass.width < piece_size) return;
  if (pass.cuts.size() < pass.pieces()) pass.cuts = {pass.pieces(), uninitialized};
  clk::parallel_for(pass.pieces(), find_cuts<Pass>{pass});
  clk::parallel_for(pass.pieces(), check_cuts<Pass>{pass});
}

template <class Key, class Value, class Less>
void merge_sort(const sort_arrays<Key, Value>& arrays, const Less& less) {
  using pass_type = merge_pass<Key, Value, Less>;
  const std::size_t size = arrays.keys.size();
  // A chunk of less than a tile would not pay for the launches that cut it.
  const std::size_t chunk_size =
      std::bit_ceil(round_up(split_into_chunks(size).part_size, std::size_t{merge_tile::size}));

  pass_type pass{arrays, arrays.make_scratch(), less, 1, 0, {}, {1, uninitialized}};
  const auto in_tiles = [&] {
    detail::cut_into_pieces(pass, merge_tile::size);
    const auto tiles = groups(pass.pieces() * merge_tile::items, merge_tile::items);
    if (pass.width < merge_tile::size) {
      clk::parallel_for(tiles, sort_within_tiles<pass_type>{pass});
      pass.width = merge_tile::size / 2;
    } else {
      clk::parallel_for(tiles, merge_tiles<pass_type>{pass});
    }
  };
  bool in_scratch = false;
  for (; pass.width < size; pass.width *= 2) {
    if (!try_tiles(in_tiles)) {
      detail::cut_into_pieces(pass, chunk_size);
      clk::parallel_for(groups(pass.pieces(), 1), merge_chunks<pass_type>{pass});
    }
    std::swap(pass.from, pass.to);
    in_scratch = !in_scratch;
  }
  if (in_scratch) arrays.copy_from(pass.from);
}

}  // namespace clk::detail
