// A stable sort of numbers, one byte a pass from the lowest.
//
// A pass counts the digits in each part, scans that table by digit and then by part, which gives
// every part its places for every digit, and moves the keys there. A chunk moves them one by one.
// A tile is first sorted by digit in local memory, so that neighbouring items store neighbouring
// keys. To rank keys, the lanes of a warp find out which of them hold the same digit.
#pragma once

#include <bit>
#include <clk/atomic.hpp>
#include <clk/groups.hpp>
#include <clk/query/numbers.hpp>
#include <clk/query/partition.hpp>
#include <clk/query/scan.hpp>
#include <clk/query/sort_arrays.hpp>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

namespace clk::detail {

inline constexpr unsigned radix = 256;

/// One byte of an unsigned number that orders as the key does.
template <class Key>
struct radix_digit {
  using bits = std::conditional_t<sizeof(Key) <= 4, std::uint32_t, std::uint64_t>;

  unsigned shift;
  bits flip;  // all ones to sort downwards

  unsigned operator()(Key key) const {
    return static_cast<unsigned>(ordered(key) >> shift) % radix;
  }

  [[nodiscard]] bits ordered(Key key) const {
    constexpr bits sign = bits{1} << (8 * sizeof(Key) - 1);
    if constexpr (std::is_floating_point_v<Key> || is_half<Key>) {
      // The two zeroes compare equal, so they get one number. NaNs go last.
      using stored = std::conditional_t<is_half<Key>, std::uint16_t, bits>;
      constexpr bits infinity =
          std::bit_cast<stored>(static_cast<Key>(std::numeric_limits<float>::infinity()));
      const bits pattern = std::bit_cast<stored>(key);
      const bits magnitude = pattern & ~sign;
      const bits biased = pattern == magnitude ? sign + magnitude : sign - magnitude;
      return magnitude > infinity ? ~bits{0} : biased ^ flip;
    } else {
      return static_cast<bits>(+key) ^ flip ^ (std::is_signed_v<Key> ? sign : 0);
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
    const std::size_t end = split.end(part);
    const Key* const from = keys.data();
    std::uint32_t counts[radix] = {};
    for (std::size_t i = split.begin(part); i < end; ++i) ++counts[digit_of(from[i])];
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
    const std::size_t end = split.end(part);
    std::size_t next[radix];
    for (unsigned digit = 0; digit < radix; ++digit) {
      next[digit] = places.data()[digit * split.parts + part];
    }
    for (std::size_t i = split.begin(part); i < end; ++i) {
      to.set(next[digit_of(from.keys.data()[i])]++, from, i);
    }
  }
};

/// A group has one item for each digit. Sorting a tile takes under 32 KiB of local memory.
template <class Key, class Value>
struct radix_tile {
  static constexpr bool has_values = sort_arrays<Key, Value>::has_values;
  static constexpr bool stages_values = has_values && sizeof(Value) <= 8;

  /// What travels with a key through local memory: a small value, or where to find a large one.
  using payload = std::conditional_t<stages_values, Value, std::uint16_t>;

  static constexpr unsigned items = radix;
  static constexpr unsigned per_item =
      smaller<unsigned>(16, 88 / (sizeof(Key) + (has_values ? sizeof(payload) : 0)));
  static constexpr unsigned size = items * per_item;
  static constexpr unsigned warps = items / warp_size;
};

template <class Key>
struct count_digits_in_tiles {
  using tile = radix_tile<Key, no_values>;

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

/// A bit for each lane of item `id`'s warp that passed the same digit. The whole group of `radix`
/// items must call it, with a warp barrier between calls.
inline std::uint32_t lanes_with_digit(unsigned id, unsigned digit) {
#ifdef __CLKC__
  if (cl::clk_has_warps()) return cl::clk_warp_match_byte(digit);
#endif
  // Each warp has a mask for every value of the digit's low half, and of its high half.
  CLK_LOCAL std::uint32_t masks[radix];
  const unsigned lane = id % warp_size;
  const unsigned low = id - lane + digit % 16;
  const unsigned high = id - lane + 16 + digit / 16;
  masks[id] = 0;
  local_barrier();
  atomic_ref(masks[low]).fetch_or(1U << lane);
  atomic_ref(masks[high]).fetch_or(1U << lane);
  local_barrier();
  return masks[low] & masks[high];
}

template <class Key, class Value>
struct scatter_tiles {
  using tile = radix_tile<Key, Value>;
  using payload = typename tile::payload;

  struct shared_memory {
    Key sorted[tile::size];
    slot<payload> payloads[tile::has_values ? tile::size : 1];
    std::uint16_t counts[tile::warps][radix];  // then where in `sorted` a warp's digit starts
    std::size_t offsets[radix];                // from an index in `sorted` to one in the output
  };

  sort_arrays<Key, Value> from;
  sort_arrays<Key, Value> to;
  radix_digit<Key> digit_of;
  partition split;
  buffer<std::size_t> places;

  void operator()(item<1> it) const {
    CLK_LOCAL shared_memory shared;
    const auto id = static_cast<unsigned>(it.local_id());
    const std::size_t end = split.end(it.group_id());
    std::size_t next_place = places.data()[id * split.parts + it.group_id()];  // of digit `id`

    for (std::size_t first = split.begin(it.group_id()); first < end; first += tile::size) {
      const auto count = static_cast<unsigned>(smaller(end - first, tile::size));
      sort_tile(shared, first, count, id, next_place);
      for (unsigned row = 0; row < tile::per_item; ++row) {
        const unsigned index = row * tile::items + id;
        if (index < count) {
          const Key key = shared.sorted[index];
          const std::size_t place = shared.offsets[digit_of(key)] + index;
          to.keys.data()[place] = key;
          if constexpr (tile::stages_values) {
            to.values.data()[place] = shared.payloads[index].get();
          } else if constexpr (tile::has_values) {
            to.set_value(place, from, first + shared.payloads[index].get());
          }
        }
      }
    }
  }

  void sort_tile(shared_memory& shared, std::size_t first, unsigned count, unsigned id,
                 std::size_t& next_place) const {
    // A warp takes consecutive keys, a row of 32 at a time.
    const unsigned warp = id / warp_size;
    const unsigned lane = id % warp_size;
    const unsigned origin = warp * warp_size * tile::per_item + lane;
    const Key* const source = from.keys.data() + first;
    Key keys[tile::per_item];
    for (unsigned row = 0; row < tile::per_item; ++row) {
      keys[row] = origin + row * warp_size < count ? source[origin + row * warp_size] : Key{};
    }

    for (unsigned digit = lane; digit < radix; digit += warp_size) shared.counts[warp][digit] = 0;
    warp_barrier();

    // Keys past the end get the last digit, so they sort behind all real ones.
    std::uint32_t ranks[tile::per_item];  // among the warp's keys of that digit, and the digit
    for (unsigned row = 0; row < tile::per_item; ++row) {
      const unsigned digit = origin + row * warp_size < count ? digit_of(keys[row]) : radix - 1;
      const std::uint32_t peers = lanes_with_digit(id, digit);
      const unsigned rank = shared.counts[warp][digit] +
                            static_cast<unsigned>(std::popcount(peers & ((1U << lane) - 1)));
      warp_barrier();
      if (peers >> lane == 1) shared.counts[warp][digit] = static_cast<std::uint16_t>(rank + 1);
      warp_barrier();
      ranks[row] = rank * radix + digit;
    }
    local_barrier();

    place_digit(shared, id, next_place);
    local_barrier();

    for (unsigned row = 0; row < tile::per_item; ++row) {
      const unsigned index = shared.counts[warp][ranks[row] % radix] + ranks[row] / radix;
      shared.sorted[index] = keys[row];
      [[maybe_unused]] const unsigned place = origin + row * warp_size;
      if constexpr (tile::stages_values) {
        shared.payloads[index].set(from.values.data()[first + smaller(place, count - 1)]);
      } else if constexpr (tile::has_values) {
        shared.payloads[index].set(static_cast<std::uint16_t>(place));
      }
    }
    local_barrier();
  }

  /// Turns the warps' counts of `digit` into starts, and reserves its places in the output.
  static void place_digit(shared_memory& shared, unsigned digit, std::size_t& next_place) {
    unsigned total = 0;
    for (unsigned warp = 0; warp < tile::warps; ++warp) total += shared.counts[warp][digit];
    const scanned<unsigned> digits = group_scan({digit, radix}, total, std::plus<unsigned>{});

    unsigned start = digit == 0 ? 0 : digits.before.get();
    shared.offsets[digit] = next_place - start;
    next_place += total;
    for (unsigned warp = 0; warp < tile::warps; ++warp) {
      const unsigned own = shared.counts[warp][digit];
      shared.counts[warp][digit] = static_cast<std::uint16_t>(start);
      start += own;
    }
  }
};

template <class Key, class Value>
void radix_sort(const sort_arrays<Key, Value>& arrays, bool downwards) {
  using bits = typename radix_digit<Key>::bits;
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
  for (unsigned shift = 0; shift < 8 * sizeof(Key); shift += 8) {
    const radix_digit<Key> digit{shift, downwards ? ~bits{0} : bits{0}};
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

}  // namespace clk::detail
