// Sorts a tile by one digit in local memory, so that neighbouring items store neighbouring keys.
//
// Each warp counts its digits, which tells where its keys of each digit start. It then takes its
// keys a row at a time, and the lanes find out which of them hold the same digit.
#pragma once

#include <bit>
#include <clk/atomic.hpp>
#include <clk/groups.hpp>
#include <clk/query/numbers.hpp>
#include <clk/query/partition.hpp>
#include <clk/query/sort_arrays.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <type_traits>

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

  /// A key that no other follows, by any digit.
  [[nodiscard]] Key last_key() const {
    if constexpr (std::is_floating_point_v<Key> || is_half<Key>) {
      return static_cast<Key>(std::numeric_limits<float>::quiet_NaN());
    } else {
      return flip != 0 ? std::numeric_limits<Key>::min() : std::numeric_limits<Key>::max();
    }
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

/// A bit for each lane of item `id`'s warp that passed the same digit. The whole group of `radix`
/// items must call it, with a warp barrier between calls.
inline std::uint32_t lanes_with_digit(unsigned id, unsigned digit) {
#ifdef __CLKC__
  if (cl::clk_has_warps()) return cl::clk_warp_match_byte(digit);
#endif
  // Each warp has a mask for every value of the digit's low half, and of its high half. The
  // remainders change nothing, but prove the indexes in range.
  CLK_LOCAL std::uint32_t masks[radix];
  const unsigned lane = id % warp_size;
  const unsigned low = (id - lane + digit % 16) % radix;
  const unsigned high = (id - lane + 16 + digit / 16) % radix;
  masks[id] = 0;
  local_barrier();
  atomic_ref(masks[low]).fetch_or(1U << lane);
  atomic_ref(masks[high]).fetch_or(1U << lane);
  local_barrier();
  return masks[low] & masks[high];
}

/// It lives in local memory. A group has one item for each digit, and all of them must call the
/// member functions. Each has up to `Rows` keys, which with their payloads take at most `Bytes`.
/// The defaults keep a kernel under 32 KiB.
template <class Key, class Value, unsigned Rows = 16, unsigned Bytes = 76>
struct radix_tile {
  using arrays = sort_arrays<Key, Value>;
  static constexpr bool has_values = arrays::has_values;
  static constexpr bool stages_values = has_values && sizeof(Value) <= 8;

  /// What travels with a key: a small value, or where in the tile to find a large one.
  using payload = std::conditional_t<stages_values, Value, std::uint16_t>;

  static constexpr unsigned per_item =
      smaller<unsigned>(Rows, Bytes / (sizeof(Key) + (has_values ? sizeof(payload) : 0)));
  static constexpr unsigned size = radix * per_item;
  static constexpr unsigned warps = radix / warp_size;

  /// An item's share. A warp takes consecutive keys, a row of 32 at a time.
  struct rows {
    Key keys[per_item];
    slot<payload> payloads[has_values ? per_item : 1];
  };

  Key sorted[size];
  slot<payload> payloads[has_values ? size : 1];
  std::uint32_t counts[warps][radix];  // then where in `sorted` a warp's next such key goes

  static unsigned place(unsigned id, unsigned row) {
    return (id / warp_size * per_item + row) * warp_size + id % warp_size;
  }

  /// The keys past `count` are made up, and stay behind all real ones.
  static void load(rows& own, const arrays& from, std::size_t first, unsigned count, unsigned id,
                   const radix_digit<Key>& digit_of) {
    const std::size_t own_first = first + place(id, 0);
    CLK_EACH_ROW
    for (unsigned row = 0; row < per_item; ++row) {
      own.keys[row] = digit_of.last_key();
      if constexpr (has_values) own.payloads[row] = {};
      if (place(id, row) >= count) continue;
      const std::size_t i = own_first + std::size_t{row} * warp_size;
      own.keys[row] = from.keys.data()[i];
      if constexpr (stages_values) {
        own.payloads[row].set(from.values.data()[i]);
      } else if constexpr (has_values) {
        own.payloads[row].set(static_cast<std::uint16_t>(place(id, row)));
      }
    }
  }

  /// Takes what `sort` left, to sort it by another digit.
  void reload(rows& own, unsigned id) const {
    CLK_EACH_ROW
    for (unsigned row = 0; row < per_item; ++row) {
      own.keys[row] = sorted[place(id, row)];
      if constexpr (has_values) own.payloads[row] = payloads[place(id, row)];
    }
  }

  /// Gives the number of keys whose digit is `id`.
  unsigned count(const rows& own, unsigned id, const radix_digit<Key>& digit_of) {
    std::uint32_t* const of_warp = counts[id / warp_size];
    CLK_EACH_ROW
    for (unsigned i = 0; i < radix / warp_size; ++i) of_warp[i * warp_size + id % warp_size] = 0;
    warp_barrier();
    CLK_EACH_ROW
    for (unsigned row = 0; row < per_item; ++row)
      atomic_ref(of_warp[digit_of(own.keys[row])]).fetch_add(1);
    local_barrier();
    unsigned total = 0;
    // NOLINTNEXTLINE(modernize-loop-convert): a pointer would be checked
    for (unsigned warp = 0; warp < warps; ++warp) total += counts[warp][id];
    return total;
  }

  /// After `count`. The keys whose digit is `id` go from `start` on. A barrier must follow.
  void sort(const rows& own, unsigned id, const radix_digit<Key>& digit_of, unsigned start) {
    // NOLINTNEXTLINE(modernize-loop-convert): a pointer would be checked
    for (unsigned warp = 0; warp < warps; ++warp) {
      const unsigned in_warp = counts[warp][id];
      counts[warp][id] = start;
      start += in_warp;
    }
    local_barrier();

    std::uint32_t* const next = counts[id / warp_size];
    const std::uint32_t lanes_below = (1U << id % warp_size) - 1;
#ifdef __CLKC__
    if (cl::clk_has_warps()) {
      CLK_EACH_ROW
      for (unsigned row = 0; row < per_item; ++row)
        move_row(own, row, id, digit_of, next, lanes_below);
      return;
    }
#endif
    // Unrolled, its barriers would take a CPU driver long to build.
    for (unsigned row = 0; row < per_item; ++row)
      move_row(own, row, id, digit_of, next, lanes_below);
  }

  /// Stores the first `count` of the sorted tile, each at `where(key, index)`. The tile was loaded
  /// from `first` on.
  template <class Where>
  void store(const arrays& to, const arrays& from, [[maybe_unused]] std::size_t first,
             unsigned count, unsigned id, const Where& where) const {
    CLK_EACH_ROW
    for (unsigned row = 0; row < per_item; ++row) {
      const unsigned index = row * radix + id;
      const Key key = sorted[index];
      const auto target = where(key, index);
      if (index >= count) continue;
      to.keys.data()[target] = key;
      if constexpr (stages_values) {
        to.values.data()[target] = payloads[index].get();
      } else if constexpr (has_values) {
        to.set_value(target, from, first + payloads[index].get());
      }
    }
  }

 private:
  void move_row(const rows& own, unsigned row, unsigned id, const radix_digit<Key>& digit_of,
                std::uint32_t* next, std::uint32_t lanes_below) {
    const unsigned digit = digit_of(own.keys[row]);
    const std::uint32_t peers = lanes_with_digit(id, digit);
    const unsigned index = next[digit] + static_cast<unsigned>(std::popcount(peers & lanes_below));
    warp_barrier();
    if (peers >> id % warp_size == 1) next[digit] = index + 1;
    sorted[index] = own.keys[row];
    if constexpr (has_values) payloads[index] = own.payloads[row];
    warp_barrier();
  }
};

/// The sum of `own` over the digits before `id`. The whole group must call it.
template <class T>
T sum_of_lower_digits(unsigned id, T own) {
  const scanned<T> digits = detail::group_scan({id, radix}, own, std::plus<T>{});
  return id == 0 ? 0 : digits.before.get();
}

}  // namespace clk::detail
