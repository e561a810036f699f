// A stable sort of numbers, one byte a pass from the lowest. A CPU may take the highest first.
//
// A pass counts the digits in each part, scans that table by digit and then by part, which gives
// every part its places for every digit, and moves the keys there: a chunk one by one, and a tile
// through local memory. A single tile or chunk does all passes in one launch, and onesweep.hpp
// needs no table.
#pragma once

#include <clk/atomic.hpp>
#include <clk/groups.hpp>
#include <clk/query/look_back.hpp>
#include <clk/query/onesweep.hpp>
#include <clk/query/partition.hpp>
#include <clk/query/radix_tile.hpp>
#include <clk/query/scan.hpp>
#include <clk/query/sort_arrays.hpp>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace clk::detail {

template <class Key>
void count_digits(const buffer<Key>& keys, std::size_t first, std::size_t last,
                  const radix_digit<Key>& digit_of, std::uint32_t (&counts)[radix]) {
  for (std::size_t i = first; i < last; ++i) ++counts[digit_of(keys.data()[i])];
}

/// `next` has the place of each digit's next key.
template <class Key, class Value>
void scatter(const sort_arrays<Key, Value>& from, std::size_t first, std::size_t last,
             const sort_arrays<Key, Value>& to, const radix_digit<Key>& digit_of,
             std::size_t (&next)[radix]) {
  for (std::size_t i = first; i < last; ++i) {
    const std::size_t place = next[digit_of(from.keys.data()[i])]++;
    to.set(place, from, i);
    to.prefetch_after(place);
  }
}

/// A whole pass over a stretch, by one item.
template <class Key, class Value>
void sort_by_digit(const sort_arrays<Key, Value>& from, std::size_t first, std::size_t last,
                   const sort_arrays<Key, Value>& to, const radix_digit<Key>& digit_of) {
  std::uint32_t counts[radix] = {};
  detail::count_digits(from.keys, first, last, digit_of, counts);
  std::size_t next[radix];
  next[0] = first;
  for (unsigned digit = 1; digit < radix; ++digit)
    next[digit] = next[digit - 1] + counts[digit - 1];
  detail::scatter(from, first, last, to, digit_of, next);
}

/// Sorts each stretch of `scratch` that shares its highest digit, into `arrays`.
template <class Key, class Value>
struct sort_buckets {
  sort_arrays<Key, Value> arrays;
  sort_arrays<Key, Value> scratch;
  radix_digit<Key> highest;
  buffer<std::size_t> starts;

  void operator()(item<1> it) const {
    const std::size_t first = starts.data()[it.group_id()];
    const std::size_t last = starts.data()[it.group_id() + 1];
    CLK_ROLLED
    for (unsigned shift = 0; shift < highest.shift; shift += 16) {
      detail::sort_by_digit(scratch, first, last, arrays, {shift, highest.flip});
      if (shift + 8 < highest.shift)
        detail::sort_by_digit(arrays, first, last, scratch, {shift + 8, highest.flip});
    }
  }
};

template <class Key, class Value>
struct sort_one_chunk {
  /// So few keys are sorted sooner than the passes could be launched.
  static constexpr std::size_t most = 1 << 16;

  sort_arrays<Key, Value> arrays;
  sort_arrays<Key, Value> scratch;
  radix_digit<Key> order;

  void operator()(item<1>) const {
    const std::size_t size = arrays.keys.size();
    CLK_ROLLED
    for (unsigned shift = 0; shift < 8 * sizeof(Key); shift += 16) {
      detail::sort_by_digit(arrays, 0, size, scratch, {shift, order.flip});
      if constexpr (sizeof(Key) == 1) {
        for (std::size_t i = 0; i < size; ++i) arrays.set(i, scratch, i);
      } else {
        detail::sort_by_digit(scratch, 0, size, arrays, {shift + 8, order.flip});
      }
    }
  }
};

/// The table holds an entry for each digit and part, with the part running fastest.
template <class Key>
struct count_digits_in_chunks {
  buffer<Key> keys;
  radix_digit<Key> digit_of;
  partition split;
  buffer<std::uint32_t> table;

  void operator()(item<1> it) const {
    const std::size_t part = it.group_id();
    std::uint32_t counts[radix] = {};
    detail::count_digits(keys, split.begin(part), split.end(part), digit_of, counts);
    for (unsigned digit = 0; digit < radix; ++digit) {
      table.data()[digit * split.parts + part] = counts[digit];
    }
  }
};

template <class Key, class Value>
struct scatter_chunks {
  sort_arrays<Key, Value> from;
  sort_arrays<Key, Value> to;
  radix_digit<Key> digit_of;
  partition split;
  buffer<std::size_t> places;

  void operator()(item<1> it) const {
    const std::size_t part = it.group_id();
    std::size_t next[radix];
    for (unsigned digit = 0; digit < radix; ++digit) {
      next[digit] = places.data()[digit * split.parts + part];
    }
    detail::scatter(from, split.begin(part), split.end(part), to, digit_of, next);
  }
};

template <class Key>
struct count_digits_in_tiles {
  using tile = tile_shape<radix, 16>;

  range_source<Key, false> keys;
  radix_digit<Key> digit_of;
  partition split;
  buffer<std::uint32_t> table;

  void operator()(item<1> it) const {
    CLK_LOCAL std::uint32_t counts[radix];
    const auto id = static_cast<unsigned>(it.local_id());
    const std::size_t end = split.end(it.group_id());
    counts[id] = 0;
    local_barrier();
    for (std::size_t first = split.begin(it.group_id()); first < end; first += tile::size) {
      const auto count = static_cast<unsigned>(smaller(end - first, tile::size));
      detail::visit_tile<tile>(keys, first, count, id, [&](unsigned, Key key) {
        atomic_ref(counts[digit_of(key)]).fetch_add(1);
      });
    }
    local_barrier();
    table.data()[id * split.parts + it.group_id()] = counts[id];
  }
};

template <class Key, class Value>
struct scatter_tiles {
  using tile = radix_tile<Key, Value>;

  sort_arrays<Key, Value> from;
  sort_arrays<Key, Value> to;
  radix_digit<Key> digit_of;
  partition split;
  buffer<std::size_t> places;

  void operator()(item<1> it) const {
    CLK_LOCAL tile shared;
    CLK_LOCAL std::size_t offsets[radix];  // from an index in the tile to one in the output
    const auto id = static_cast<unsigned>(it.local_id());
    const std::size_t end = split.end(it.group_id());
    std::size_t next_place = places.data()[id * split.parts + it.group_id()];  // of digit `id`

    for (std::size_t first = split.begin(it.group_id()); first < end; first += tile::size) {
      const auto count = static_cast<unsigned>(smaller(end - first, tile::size));
      typename tile::rows own;
      tile::load(own, from, first, count, id, digit_of);
      const unsigned in_tile = shared.count(own, id, digit_of);
      const unsigned start = detail::sum_of_lower_digits(id, in_tile);
      shared.sort(own, id, digit_of, start);
      offsets[id] = next_place - start;
      next_place += in_tile;
      local_barrier();
      shared.store(to, from, first, count, id,
                   [&](Key key, unsigned index) { return offsets[digit_of(key)] + index; });
    }
  }
};

template <class Key, class Value>
struct sort_one_tile {
  using tile = radix_tile<Key, Value>;
  /// Large values are fetched only as they are stored.
  static constexpr bool works_in_place = !tile::has_values || tile::stages_values;

  sort_arrays<Key, Value> from;
  sort_arrays<Key, Value> to;
  radix_digit<Key> order;

  void operator()(item<1> it) const {
    CLK_LOCAL tile shared;
    const auto id = static_cast<unsigned>(it.local_id());
    const auto count = static_cast<unsigned>(from.keys.size());
    typename tile::rows own;
    tile::load(own, from, 0, count, id, order);
    CLK_ROLLED
    for (unsigned shift = 0; shift < 8 * sizeof(Key); shift += 8) {
      const radix_digit<Key> digit_of{shift, order.flip};
      const unsigned in_tile = shared.count(own, id, digit_of);
      shared.sort(own, id, digit_of, detail::sum_of_lower_digits(id, in_tile));
      it.barrier();
      shared.reload(own, id);
    }
    shared.store(to, from, 0, count, id, [](Key, unsigned index) { return index; });
  }
};

template <class Key, class Value>
void sort_with_tables(const sort_arrays<Key, Value>& arrays, radix_digit<Key> digit) {
  // Spelt through `Key`, so that only files that sort compile the table's scan.
  using entry = std::conditional_t<std::is_void_v<Key>, void, std::uint32_t>;
  const std::size_t size = arrays.keys.size();
  // With values, a tile's stores are short enough to gain from neighbouring tiles running together.
  constexpr parts_per_unit parts = sort_arrays<Key, Value>::has_values
                                       ? parts_per_unit::sorting_pairs
                                       : parts_per_unit::sorting_keys;
  buffer<entry> table;
  const auto fit_table = [&](const partition& split) {
    if (table.size() != radix * split.parts) table = {radix * split.parts, uninitialized};
  };

  sort_arrays<Key, Value> from = arrays;
  sort_arrays<Key, Value> to = arrays.make_scratch();
  for (; digit.shift < 8 * sizeof(Key); digit.shift += 8) {
    const auto in_tiles = [&] {
      const partition split = split_into_tiles(size, radix_tile<Key, Value>::size, parts);
      const auto shape = groups(split.parts * radix, radix);
      fit_table(split);
      clk::parallel_for(shape, count_digits_in_tiles<Key>{{from.keys}, digit, split, table});
      const auto places = table | clk::exclusive_scan(std::size_t{0});
      clk::parallel_for(shape, scatter_tiles<Key, Value>{from, to, digit, split, places});
    };
    if (!try_tiles(in_tiles)) {
      const partition split = split_into_chunks(size);
      const auto shape = groups(split.parts, 1);
      fit_table(split);
      clk::parallel_for(shape, count_digits_in_chunks<Key>{from.keys, digit, split, table});
      const auto places = table | clk::exclusive_scan(std::size_t{0});
      clk::parallel_for(shape, scatter_chunks<Key, Value>{from, to, digit, split, places});
    }
    std::swap(from, to);
  }
  if constexpr (sizeof(Key) % 2 != 0) arrays.copy_from(from);
}

/// On a CPU, a first pass by the highest digit lets the others stay in one core's cache. False,
/// with nothing moved, if that digit would share out the keys unevenly.
template <class Key, class Value>
bool try_sort_in_buckets(const sort_arrays<Key, Value>& arrays, radix_digit<Key> order) {
  // As a dependent type, it costs nothing in a file that does not sort.
  using position = std::conditional_t<true, std::size_t, Key>;
  const radix_digit<Key> highest{8 * sizeof(Key) - 8, order.flip};
  const partition split = split_into_chunks(arrays.keys.size());
  const auto chunks = groups(split.parts, 1);
  const buffer<std::uint32_t> table(radix * split.parts, uninitialized);
  clk::parallel_for(chunks, count_digits_in_chunks<Key>{arrays.keys, highest, split, table});

  const std::span<const std::uint32_t> counts = buffer_access::peek(table);
  std::vector<position> places(counts.size());
  std::exclusive_scan(counts.begin(), counts.end(), places.begin(), std::size_t{0});
  std::vector<position> starts(radix + 1, split.size);
  for (unsigned digit = radix; digit-- > 0;) {
    starts[digit] = places[digit * split.parts];
    if (starts[digit + 1] - starts[digit] > smaller(split.size / 16, UINT32_MAX)) return false;
  }
  const sort_arrays<Key, Value> scratch = arrays.make_scratch();
  clk::parallel_for(chunks, scatter_chunks<Key, Value>{arrays, scratch, highest, split,
                                                       buffer<std::size_t>(places)});
  clk::parallel_for(groups(radix, 1), sort_buckets<Key, Value>{arrays, scratch, highest,
                                                               buffer<std::size_t>(starts)});
  return true;
}

template <class Key, class Value>
void radix_sort(const sort_arrays<Key, Value>& arrays, bool downwards) {
  using bits = typename radix_digit<Key>::bits;
  using one_tile = sort_one_tile<Key, Value>;
  const radix_digit<Key> order{0, downwards ? ~bits{0} : bits{0}};
  const std::size_t size = arrays.keys.size();
  const auto in_one_tile = [&] {
    const auto to = one_tile::works_in_place ? arrays : arrays.make_scratch();
    clk::parallel_for(groups(radix, radix), one_tile{arrays, to, order});
    arrays.copy_from(to);
  };
  if (size <= one_tile::tile::size && try_tiles(in_one_tile)) return;
  if (size < onesweep_limit && groups_start_in_order() &&
      try_tiles([&] { detail::onesweep(arrays, order); })) {
    return;
  }
  using one_chunk = sort_one_chunk<Key, Value>;
  if (size <= one_chunk::most && !use_tiles()) {
    clk::parallel_for(groups(1, 1), one_chunk{arrays, arrays.make_scratch(), order});
    return;
  }
  if constexpr (sizeof(Key) > 1) {
    if (!use_tiles() && detail::try_sort_in_buckets(arrays, order)) return;
  }
  detail::sort_with_tables(arrays, order);
}

}  // namespace clk::detail
