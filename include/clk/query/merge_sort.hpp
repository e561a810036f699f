// A stable sort for any comparator: each pass merges pairs of runs into runs twice as long.
//
// A pass is shared out by its output, so it stays parallel when only two runs are left. A binary
// search finds how much of each run comes before a piece of the output ("merge path"). A tile
// merges indexes in local memory and then moves the elements by rows, whatever their size; its
// first launch does all the passes that stay within a tile.
#pragma once

#include <clk/groups.hpp>
#include <clk/query/partition.hpp>
#include <clk/query/sort_arrays.hpp>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace clk::detail {

/// Merges two whole runs from both ends at once. Neither end can use up a run before they meet, so
/// there is nothing to check, and a CPU overlaps the two chains of comparisons.
template <class Index, class Less, class Emit>
void merge_whole_runs(Index start, Index width, const Less& less, const Emit& emit) {
  const Index back = start + 2 * width - 1;
  Index left = start;
  Index right = start + width;
  Index last_left = right - 1;
  Index last_right = back;
  for (Index step = 0; step < width; ++step) {
    const bool from_right = less(right, left);
    const bool last_from_left = less(last_right, last_left);
    emit(start + step, from_right ? right : left);
    emit(back - step, last_from_left ? last_left : last_right);
    right += from_right ? 1 : 0;
    left += from_right ? 0 : 1;
    last_left -= last_from_left ? 1 : 0;
    last_right -= last_from_left ? 0 : 1;
  }
}

/// Produces outputs [first, last) of the pass that merges runs of `width`, a power of two, among
/// `size` elements. `less(i, j)` compares two inputs, and `emit(output, input)` takes the result.
/// Indexes stay in range even if `less` is no ordering.
template <class Index, class Less, class Emit>
void merge_runs(Index first, Index last, Index width, Index size, const Less& less,
                const Emit& emit) {
  for (Index output = first; output < last;) {
    const Index start = output & ~(2 * width - 1);
    if (output == start && last - start >= 2 * width) {
      detail::merge_whole_runs(start, width, less, emit);
      output += 2 * width;
      continue;
    }
    const Index middle = smaller(start + width, size);
    const Index end = smaller(middle + width, size);

    const Index done = output - start;
    Index left = start + done - smaller(done, end - middle);
    for (Index limit = smaller(output, middle); left < limit;) {
      const Index probe = left + (limit - left) / 2;
      if (less(middle + (output - probe) - 1, probe)) {
        limit = probe;
      } else {
        left = probe + 1;
      }
    }

    Index right = middle + (output - left);
    const Index stop = smaller(last, end);
    for (; output < stop && left < middle && right < end; ++output) {
      const bool from_right = less(right, left);
      emit(output, from_right ? right : left);
      right += from_right ? 1 : 0;
      left += from_right ? 0 : 1;
    }
    for (Index rest = left < middle ? left : right; output < stop; ++output) emit(output, rest++);
  }
}

template <class Key, class Value, class Less>
struct merge_pass {
  sort_arrays<Key, Value> from;
  sort_arrays<Key, Value> to;
  Less less;
  std::size_t width;

  [[nodiscard]] std::size_t size() const { return from.keys.size(); }
  bool operator()(std::size_t i, std::size_t j) const {
    const Key* const keys = from.keys.data();
    return static_cast<bool>(less(keys[i], keys[j]));
  }
};

template <class Pass>
struct merge_chunks {
  Pass pass;
  partition split;

  void operator()(item<1> it) const {
    detail::merge_runs(
        split.begin(it.group_id()), split.end(it.group_id()), pass.width, pass.size(), pass,
        [&](std::size_t output, std::size_t input) { pass.to.set(output, pass.from, input); });
  }
};

struct merge_tile {
  static constexpr unsigned items = 256;
  static constexpr unsigned per_item = 8;
  static constexpr unsigned size = items * per_item;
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

    for (unsigned i = id; i < count; i += merge_tile::items) {
      // Both, so that every index is valid even after the comparator has faulted.
      orders[0][i] = orders[1][i] = static_cast<std::uint16_t>(i);
    }
    local_barrier();
    unsigned current = 0;
    for (unsigned width = 1; width < merge_tile::size; width *= 2) {
      const std::uint16_t* const order = orders[current];
      current ^= 1;
      detail::merge_runs(
          own, smaller(own + merge_tile::per_item, count), width, count,
          [&](unsigned i, unsigned j) { return pass(first + order[i], first + order[j]); },
          [&](unsigned output, unsigned input) { orders[current][output] = order[input]; });
      local_barrier();
    }
    for (unsigned i = id; i < count; i += merge_tile::items) {
      pass.to.set(first + i, pass.from, first + orders[current][i]);
    }
  }
};

template <class Pass>
struct merge_tiles {
  Pass pass;

  void operator()(item<1> it) const {
    // One slot of padding for each item's run keeps them in different memory banks.
    CLK_LOCAL std::size_t inputs[merge_tile::size + merge_tile::items];
    const std::size_t first = it.group_id() * merge_tile::size;
    const auto count = static_cast<unsigned>(smaller(pass.size() - first, merge_tile::size));
    const std::size_t own = first + it.local_id() * merge_tile::per_item;

    detail::merge_runs(own, smaller(own + merge_tile::per_item, pass.size()), pass.width,
                       pass.size(), pass, [&](std::size_t output, std::size_t input) {
                         inputs[output - first + it.local_id()] = input;
                       });
    local_barrier();
    for (auto i = static_cast<unsigned>(it.local_id()); i < count; i += merge_tile::items) {
      // An item whose comparator faulted may have left its inputs unset.
      const std::size_t input = smaller(inputs[i + i / merge_tile::per_item], pass.size() - 1);
      pass.to.set(first + i, pass.from, input);
    }
  }
};

template <class Key, class Value, class Less>
void merge_sort(const sort_arrays<Key, Value>& arrays, const Less& less) {
  using pass_type = merge_pass<Key, Value, Less>;
  const std::size_t size = arrays.keys.size();
  const bool tiled = use_tiles();
  const partition split = split_into_chunks(size);
  const auto tiles =
      groups(round_up(size, merge_tile::size) / merge_tile::per_item, merge_tile::items);

  pass_type pass{arrays, arrays.make_scratch(), less, 1};
  bool in_scratch = false;
  while (pass.width < size) {
    std::size_t growth = 2;
    if (!tiled) {
      clk::parallel_for(groups(split.parts, 1), merge_chunks<pass_type>{pass, split});
    } else if (pass.width == 1) {
      clk::parallel_for(tiles, sort_within_tiles<pass_type>{pass});
      growth = merge_tile::size;
    } else {
      clk::parallel_for(tiles, merge_tiles<pass_type>{pass});
    }
    pass.width *= growth;
    std::swap(pass.from, pass.to);
    in_scratch = !in_scratch;
  }
  if (in_scratch) arrays.copy_from(pass.from);
}

}  // namespace clk::detail
