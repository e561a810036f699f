// The program's own indexes, where they are not the ones that a device counts.
//
// A device counts from 0, in up to three dimensions. A launch with ranges, or with more indexes, is
// "placed": its kernel adds each range's start to a counter, and the first counter runs through all
// dimensions but the last two.
#pragma once

#include <cstddef>
#include <cstdint>

namespace clk::detail {

inline constexpr int most_counters = 3;
inline constexpr int most_indexes = 6;

/// clkc reads `first` and `extent` by name.
struct index_space {
  std::int64_t first[most_indexes] = {};
  std::uint64_t extent[most_indexes] = {};
  int rank = 0;
};

/// A kernel of `parallel_reduce` reports a position in its space, counting from 1, or this if its
/// operator failed.
inline constexpr std::uint32_t outside_body = 0;

/// The values that one of a kernel's index parameters holds.
struct index_limits {
  std::int64_t least = INT64_MIN;
  std::int64_t greatest = INT64_MAX;
};

constexpr int counters_for(int rank) { return rank < most_counters ? rank : most_counters; }

/// Sets the `rank` indexes of the work-item that has these counters.
[[gnu::always_inline]] constexpr void place(const index_space& space, int rank,
                                            const std::uint64_t* counters, std::int64_t* indexes) {
  const int folded = rank - counters_for(rank);
  std::uint64_t outer = counters[0];
#pragma GCC unroll 6
  for (int d = rank - 1; d >= 0; --d) {
    const std::uint64_t count = d > folded ? counters[d - folded]
                                : d > 0    ? outer % space.extent[d]
                                           : outer;
    if (d > 0 && d <= folded) outer /= space.extent[d];
    indexes[d] = space.first[d] + static_cast<std::int64_t>(count);
  }
}

}  // namespace clk::detail
