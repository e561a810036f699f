// The radix sort of devices whose groups start in order: Onesweep, by Adinets and Merrill.
//
// One launch counts every digit of all keys. Each pass then reads the keys once: a tile posts its
// count of each digit, and item `d` adds up the earlier tiles' counts of digit `d`, back to a tile
// that has posted where its own keys end.
#pragma once

#include <clk/atomic.hpp>
#include <clk/groups.hpp>
#include <clk/query/radix_tile.hpp>
#include <clk/query/results.hpp>
#include <clk/query/sources.hpp>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace clk::detail {

/// A posted word has a count below this, and above it two bits that say what it is.
inline constexpr std::uint32_t onesweep_limit = 1U << 30;

/// It also copies the input if there is an odd number of passes, so that the last one returns it.
template <class Key, class Value>
struct count_all_digits {
  using tile = tile_shape<radix, 16>;
  static constexpr unsigned passes = sizeof(Key);

  sort_arrays<Key, Value> from;
  sort_arrays<Key, Value> copy;
  radix_digit<Key> order;
  partition split;
  buffer<std::uint32_t> totals;  // by pass and digit

  void operator()(item<1> it) const {
    CLK_LOCAL std::uint32_t counts[passes][radix];
    const auto id = static_cast<unsigned>(it.local_id());
    const std::size_t end = split.end(it.group_id());
    for (unsigned pass = 0; pass < passes; ++pass) counts[pass][id] = 0;
    local_barrier();
    for (std::size_t first = split.begin(it.group_id()); first < end; first += tile::size) {
      const auto count = static_cast<unsigned>(smaller(end - first, tile::size));
      const auto add = [&]([[maybe_unused]] unsigned row, Key key) {
        const auto bits = order.ordered(key);
        for (unsigned pass = 0; pass < passes; ++pass)
          atomic_ref(counts[pass][(bits >> 8 * pass) % radix]).fetch_add(1);
        if constexpr (passes % 2 != 0) {
          const std::size_t i = first + id + std::size_t{row} * radix;
          copy.keys.data()[i] = key;
          copy.set_value(i, from, i);
        }
      };
      detail::visit_tile<tile>(range_source<Key, false>{from.keys}, first, count, id, add);
    }
    local_barrier();
    for (unsigned pass = 0; pass < passes; ++pass)
      atomic_ref(totals.data()[pass * radix + id]).fetch_add(counts[pass][id]);
  }
};

template <class Key, class Value>
struct sweep_tiles {
  using tile = radix_tile<Key, Value, 24, 144>;  // such devices have 48 KiB of local memory
  static constexpr unsigned reach = 8;           // how many tiles an item asks at once

  sort_arrays<Key, Value> from;
  sort_arrays<Key, Value> to;
  radix_digit<Key> digit_of;
  buffer<std::uint32_t> board;  // the totals, and then a word for each tile and digit

  void operator()(item<1> it) const {
    CLK_LOCAL tile shared;
    CLK_LOCAL std::uint32_t offsets[radix];  // from an index in the tile to one in the output
    const auto id = static_cast<unsigned>(it.local_id());
    const auto number = static_cast<unsigned>(it.group_id());
    const std::size_t first = std::size_t{number} * tile::size;
    const auto count = static_cast<unsigned>(smaller(from.keys.size() - first, tile::size));

    typename tile::rows own;
    tile::load(own, from, first, count, id, digit_of);
    const std::uint64_t in_all = number == 0 ? board.data()[digit_of.shift / 8 * radix + id] : 0;
    const unsigned in_tile = shared.count(own, id, digit_of);
    if (number != 0) word_of(number, id).store(mark(false) * onesweep_limit + in_tile);
    const std::uint64_t lower = detail::sum_of_lower_digits(id, in_all << 32 | in_tile);
    const auto start = static_cast<unsigned>(lower);
    shared.sort(own, id, digit_of, start);

    const auto place = number == 0 ? static_cast<unsigned>(lower >> 32) : look_back(number, id);
    word_of(number, id).store(mark(true) * onesweep_limit + (place + in_tile) % onesweep_limit);
    offsets[id] = place - start;
    local_barrier();
    shared.store(to, from, first, count, id,
                 [&](Key key, unsigned index) { return offsets[digit_of(key)] + index; });
  }

  /// Marks a tile's own count, or where its keys end. Passes take turns between two pairs of marks,
  /// so that the board needs no clearing.
  [[nodiscard]] std::uint32_t mark(bool is_end) const {
    return (digit_of.shift / 4 + (is_end ? 2 : 1)) % 4;
  }

  [[nodiscard]] atomic_ref<std::uint32_t> word_of(unsigned number, unsigned digit) const {
    return atomic_ref(board.data()[(static_cast<unsigned>(sizeof(Key)) + number) * radix + digit]);
  }

  [[nodiscard]] unsigned look_back(unsigned number, unsigned digit) const {
    unsigned place = 0;
    for (bool is_found = false; !is_found;) {
      std::uint32_t words[reach];
      CLK_EACH_ROW
      for (unsigned i = 0; i < reach; ++i)
        words[i] = word_of(number - smaller(i + 1, number), digit).load();
      bool goes_on = true;
      CLK_EACH_ROW
      // NOLINTNEXTLINE(modernize-loop-convert): a pointer would be checked
      for (unsigned i = 0; i < reach; ++i) {
        const bool is_end = goes_on && words[i] / onesweep_limit == mark(true);
        goes_on = goes_on && words[i] / onesweep_limit == mark(false);
        place += goes_on || is_end ? words[i] % onesweep_limit : 0;
        number -= goes_on ? 1 : 0;
        is_found |= is_end;
      }
    }
    return place;
  }
};

/// `order` is the lowest digit.
template <class Key, class Value>
void onesweep(const sort_arrays<Key, Value>& arrays, radix_digit<Key> order) {
  using counter = count_all_digits<Key, Value>;
  using sweeper = sweep_tiles<Key, Value>;
  const std::size_t size = arrays.keys.size();
  const std::size_t tiles = (size - 1) / sweeper::tile::size + 1;
  sweeper sweep{arrays, arrays.make_scratch(), order,
                detail::zeroed_by_kernel<std::uint32_t>((counter::passes + tiles) * radix)};

  const partition split = split_into_tiles(size, counter::tile::size, parts_per_unit::read_by_host);
  clk::parallel_for(groups(split.parts * radix, radix),
                    counter{arrays, sweep.to, order, split, sweep.board});
  if constexpr (counter::passes % 2 != 0) std::swap(sweep.from, sweep.to);
  for (; sweep.digit_of.shift < 8 * counter::passes; sweep.digit_of.shift += 8) {
    clk::parallel_for(groups(tiles * radix, radix), sweep);
    std::swap(sweep.from, sweep.to);
  }
}

}  // namespace clk::detail
