#include <bit>
#include <cmath>
#include <limits>
#include <list>
#include <map>
#include <numeric>

#include "inputs.hpp"

namespace {

/// Sorts the keys with their positions as values, which shows any change in the order of equals.
template <class Key, class Less, class Reference = Less>
void expect_stable_sort(const std::vector<Key>& keys, Less less, Reference reference = {}) {
  std::vector<unsigned> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  const clk::buffer<Key> sorted(keys);
  const clk::buffer<unsigned> positions(order);
  clk::sort_by_key(sorted, positions, less);

  std::ranges::sort(order, [&](unsigned a, unsigned b) {
    return reference(keys[a], keys[b]) || (!reference(keys[b], keys[a]) && a < b);
  });
  ASSERT_TRUE(same(positions, order));
  using bytes = std::array<std::byte, sizeof(Key)>;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    ASSERT_EQ(std::bit_cast<bytes>(sorted[i]), std::bit_cast<bytes>(keys[order[i]])) << i;
  }
}

template <class Key>
std::vector<std::size_t> radix_sizes() {
  return sizes_around(clk::detail::radix_tile<Key, unsigned>::size);
}

TEST(RadixSort, SortsSignedIntegersBothWays) {
  for (const std::size_t size : radix_sizes<std::int64_t>()) {
    auto values = random_integers<std::int64_t>(size);
    const clk::buffer<std::int64_t> sorted(values);
    if (size % 2 == 0) {
      clk::sort(sorted);
      std::ranges::sort(values);
    } else {
      clk::sort(sorted, std::greater{});
      std::ranges::sort(values, std::greater{});
    }
    ASSERT_TRUE(same(sorted, values));
  }
}

TEST(RadixSort, KeepsTheOrderOfManyEqualKeys) {
  for (const std::size_t size : radix_sizes<std::int8_t>()) {
    expect_stable_sort(random_integers<std::int8_t>(size), std::less{});
    expect_stable_sort(std::vector<std::int8_t>(size, -128), std::greater{});
  }
}

template <class Less>
struct nan_last {
  bool operator()(float a, float b) const { return std::isnan(b) ? !std::isnan(a) : Less{}(a, b); }
};

TEST(RadixSort, TreatsZeroesAsEqualAndPutsNaNLast) {
  using limits = std::numeric_limits<float>;
  const std::array special{0.F, limits::infinity(), limits::quiet_NaN(), limits::denorm_min(),
                           limits::max()};
  for (const std::size_t size : radix_sizes<float>()) {
    const auto keys = generate(size, [&](std::uint64_t bits) {
      const float magnitude =
          bits % 10 < special.size() ? special[bits % 10] : static_cast<float>(bits >> 40) / 99;
      return (bits & 1024) != 0 ? -magnitude : magnitude;
    });
    if (size % 2 == 0) {
      expect_stable_sort(keys, std::less{}, nan_last<std::less<>>{});
    } else {
      expect_stable_sort(keys, std::greater{}, nan_last<std::greater<>>{});
    }
  }
}

/// A CPU starts with the highest digit only if that is evenly spread.
TEST(LongQuery, SortsManyKeysWhateverTheirSpread) {
  for (const std::uint32_t varying : {0xff010101U, 0x00810301U}) {
    const auto keys = generate(70'001, [&](std::uint64_t bits) {
      return std::bit_cast<float>(static_cast<std::uint32_t>(bits >> 32) & varying);
    });
    expect_stable_sort(keys, std::less{}, nan_last<std::less<>>{});
    expect_stable_sort(keys, std::greater{}, nan_last<std::greater<>>{});
  }
}

TEST(RadixSort, MovesLargeValues) {
  using large = affine<13>;
  for (const std::size_t size : sizes_around(clk::detail::radix_tile<std::int8_t, large>::size)) {
    const auto maps = random_maps<13>(size);
    std::vector<std::int8_t> keys;
    std::multimap<std::int8_t, large> sorted;
    for (const large& f : maps) sorted.emplace(keys.emplace_back(f.shift()), f);
    std::vector<large> expected;
    for (const auto& entry : sorted) expected.push_back(entry.second);

    const clk::buffer<large> values(maps);
    clk::sort_by_key(clk::buffer(keys), values);
    ASSERT_TRUE(same(values, expected));
  }
}

template <class Key, class Value = unsigned>
std::vector<std::size_t> merge_sizes() {
  return sizes_around(clk::detail::merge_tile<Key, Value>::size);
}

TEST(MergeSort, KeepsTheOrderOfManyEqualKeys) {
  const auto by_shift = [](const auto& f, const auto& g) { return f.shift() < g.shift(); };
  for (const std::size_t size : merge_sizes<affine<>>())
    expect_stable_sort(random_maps(size), by_shift);
  expect_stable_sort(random_maps<41>(merge_sizes<affine<41>>().back() / 20), by_shift);
}

TEST(MergeSort, SortsKeysAloneInAnyNumberOfPasses) {
  const auto by_low_byte = [](int a, int b) { return (a & 255) < (b & 255); };
  for (const std::size_t size : merge_sizes<int, clk::detail::no_values>()) {
    auto values = random_integers<int>(size);
    const clk::buffer<int> sorted(values);
    clk::sort(sorted, by_low_byte);
    std::ranges::stable_sort(values, by_low_byte);
    ASSERT_TRUE(same(sorted, values));
  }
}

TEST(MergeSort, SortsOnlyItsSliceWithACapturingComparator) {
  const clk::buffer<int> ranks{3, 0, 2, 1};
  const clk::buffer<int> values{3, 0, 1, 2, 3, 1};
  clk::sort(values.slice(1, 4), [=](int a, int b) { return ranks[a] < ranks[b]; });
  EXPECT_EQ(values.to_vector(), (std::vector{3, 1, 3, 2, 0, 1}));
}

/// With NaN among the keys it is no ordering. With a count of its calls, it is not even a function.
struct unreliable_less {
  clk::buffer<unsigned> calls;

  bool operator()(float a, float b) const {
    return calls.empty() ? a < b : ++clk::atomic_ref(calls[0]) * 2654435761U >> 31 != 0;
  }
};

TEST(MergeSort, KeepsEveryRecordWhateverTheComparisonSays) {
  for (const std::size_t size : merge_sizes<float>()) {
    for (const unsigned one_nan_in : {3U, 2000U, 0U}) {
      const auto keys = generate(size, [&](std::uint64_t bits) {
        return one_nan_in != 0 && bits % one_nan_in == 0 ? NAN : static_cast<float>(bits >> 44);
      });
      std::vector<unsigned> all(size);
      std::iota(all.begin(), all.end(), 0);
      std::vector<unsigned> order = all;
      const clk::buffer<float> sorted(keys);
      clk::sort_by_key(sorted, order,
                       unreliable_less{clk::buffer<unsigned>(one_nan_in == 0 ? 1 : 0)});
      for (std::size_t i = 0; i < size; ++i) {
        ASSERT_EQ(std::bit_cast<unsigned>(sorted[i]), std::bit_cast<unsigned>(keys[order[i]])) << i;
      }
      std::ranges::sort(order);
      ASSERT_TRUE(same(order, all)) << "one NaN in " << one_nan_in;
    }
  }
}

TEST(Sort, TakesHostRanges) {
  std::vector<std::int64_t> numbers{9, 3, 2, 1, 0};
  clk::sort(std::span(numbers).subspan(1, 3));
  EXPECT_EQ(numbers, (std::vector<std::int64_t>{9, 1, 2, 3, 0}));

  float keys[] = {2, 3, 1};
  std::list<unsigned> values{20, 30, 10};
  clk::sort_by_key(keys, values);
  EXPECT_EQ(keys[0], 1);
  EXPECT_EQ(values, (std::list<unsigned>{10, 20, 30}));

  const auto [groups, totals] = clk::reduce_by_key(std::vector{5, 5, 6}, std::array{1, 2, 4});
  EXPECT_EQ(groups.to_vector(), (std::vector{5, 6}));
  EXPECT_EQ(totals.to_vector(), (std::vector{3, 4}));
}

TEST(SortByKey, NeedsAValueForEachKey) {
  EXPECT_THROW(clk::sort_by_key(clk::buffer<float>(3), clk::buffer<unsigned>(2)), clk::error);
}

}  // namespace
