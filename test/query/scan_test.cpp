// Sources, stages, and the ends that give many elements.
#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <list>
#include <numeric>

#include "inputs.hpp"

namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

template <class T, bool Filtered = false>
std::vector<std::size_t> scan_sizes() {
  return sizes_around(clk::detail::large_tile<T, Filtered>::size);
}

TEST(Scan, AddsIntegers) {
  for (const std::size_t size : scan_sizes<unsigned>()) {
    const auto values = random_integers<unsigned>(size);
    std::vector<unsigned> expected(size);
    std::inclusive_scan(values.begin(), values.end(), expected.begin());
    ASSERT_TRUE(same(clk::buffer(values) | clk::inclusive_scan(), expected));
  }
}

TEST(Scan, WorksInTheCommonType) {
  for (const std::size_t size : scan_sizes<std::size_t>()) {
    const auto values = random_integers<std::uint32_t>(size);
    const std::vector<std::size_t> wide(values.begin(), values.end());
    std::vector<std::size_t> expected(size);
    std::exclusive_scan(wide.begin(), wide.end(), expected.begin(), std::size_t{9});
    ASSERT_TRUE(same(clk::buffer(values) | clk::exclusive_scan(std::size_t{9}), expected));
  }
}

TEST(Scan, AddsFloatsAndNarrowIntegers) {
  const auto digit = [](std::uint64_t bits) { return static_cast<int>(bits % 19) - 9; };
  for (const std::size_t size : scan_sizes<float>()) {
    const auto digits = generate(size, digit);  // whose sums are exact in any order
    const std::vector<float> floats(digits.begin(), digits.end());
    std::vector<float> up_to(size);
    std::inclusive_scan(floats.begin(), floats.end(), up_to.begin());
    ASSERT_TRUE(same(clk::buffer(floats) | clk::inclusive_scan(), up_to));

    std::vector<double> before(size);
    std::exclusive_scan(floats.begin(), floats.end(), before.begin(), 0.5);
    ASSERT_TRUE(same(clk::buffer(floats) | clk::exclusive_scan(0.5), before));

    const std::vector<std::int8_t> bytes(digits.begin(), digits.end());
    std::vector<std::int8_t> wrapped(size);
    std::inclusive_scan(bytes.begin(), bytes.end(), wrapped.begin());
    ASSERT_TRUE(same(clk::buffer(bytes) | clk::inclusive_scan(), wrapped));
  }
}

TEST(Scan, KeepsNegativeZeroesAndLetsInfinityReachOnlyWhatFollows) {
  std::vector<float> values(40, -0.0F);
  values[20] = std::numeric_limits<float>::infinity();
  const auto totals = (clk::buffer(values) | clk::inclusive_scan()).to_vector();
  for (std::size_t i = 0; i < totals.size(); ++i) {
    EXPECT_EQ(totals[i], i < 20 ? 0 : values[20]) << i;
    EXPECT_EQ(std::signbit(totals[i]), i < 20) << i;
  }
}

TEST(Scan, KeepsOrderAfterAFilter) {
  const auto keep = [](const affine<>& f) { return f.shift() % 3 != 0; };
  for (const std::size_t size : scan_sizes<affine<>, true>()) {
    const auto maps = random_maps(size);
    auto expected = kept(maps, keep);
    const affine<> init(3, 5);
    std::exclusive_scan(expected.begin(), expected.end(), expected.begin(), init, compose{});
    ASSERT_TRUE(same(
        clk::on_device(maps) | clk::filter(keep) | clk::exclusive_scan(init, compose{}), expected));
  }
}

TEST(Filter, KeepsAnyShareInOrder) {
  for (const std::size_t size : scan_sizes<std::uint16_t, true>()) {
    const auto values = random_integers<std::uint16_t>(size);
    for (const int limit : {0, 20, 30'000, 65'536}) {
      const auto keep = [=](std::uint16_t v) { return v < limit; };
      ASSERT_TRUE(
          same(clk::on_device(values) | clk::filter(keep) | clk::to_vector(), kept(values, keep)));
    }
  }
}

TEST(Filter, TakesLargeElements) {
  using large = affine<101>;
  const auto keep = [](const large& f) { return f.shift() % 2 == 0; };
  for (const std::size_t size : scan_sizes<large, true>()) {
    const auto maps = random_maps<101>(size);
    ASSERT_TRUE(
        same(clk::on_device(maps) | clk::filter(keep) | clk::to_buffer(), kept(maps, keep)));
  }
}

TEST(LongQuery, FloatScanRepeats) {
  const std::size_t size = 130 * clk::detail::large_tile<float, false>::size;
  const clk::buffer<float> values(
      generate(size, [](std::uint64_t bits) { return static_cast<float>(bits >> 40) / 7; }));
  const std::vector<float> first = (values | clk::inclusive_scan()).to_vector();
  EXPECT_NEAR(first.back() / (values | clk::sum()), 1, 1e-5);
  for (int run = 0; run < 3; ++run) ASSERT_TRUE(same(values | clk::inclusive_scan(), first));
}

TEST(LongQuery, AFaultReachesNoLaterScan) {
  const clk::buffer<int> ones(50'000, 1);
  const auto totals = [&](int count) {
    return clk::iota(count) | clk::transform([=](int i) { return ones[count - 1 - i]; }) |
           clk::inclusive_scan();
  };
  const clk::buffer<int> right = totals(50'000);
  EXPECT_THROW(
      {
        const clk::buffer<int> wrong = totals(50'001);  // its first tile fails
        EXPECT_NO_THROW(EXPECT_EQ(totals(50'000).back(), right.back()));
        static_cast<void>(wrong.read());
      },
      clk::error);
}

TEST(Enumerate, NumbersWhatAFilterLeft) {
  const auto is_odd = [](int v) { return v % 2 != 0; };
  for (const std::size_t size : scan_sizes<int>()) {
    const auto values = random_integers<int>(size);
    const auto expected = kept(values, is_odd);
    const clk::buffer<int> placed(expected.size());
    clk::on_device(values) | clk::filter(is_odd) | clk::enumerate() |
        clk::for_each([=](std::size_t number, int v) { placed[number] = v; });
    ASSERT_TRUE(same(placed, expected));
  }
}

TEST(ReduceByKey, JoinsAdjacentEqualKeysInOrder) {
  using clk::detail::range_source;
  using tile = clk::detail::join_groups_in_tiles<range_source<short, false>,
                                                 range_source<affine<>, false>, compose>::tile;
  for (const std::size_t size : sizes_around(tile::size)) {
    for (const std::uint64_t typical_run : {1, 5, 3000}) {
      short key = 0;
      const auto keys = generate(size, [&](std::uint64_t bits) {
        return key = static_cast<short>(bits % typical_run == 0 ? (key + 1) % 3 : key);
      });
      const auto maps = random_maps(size);
      std::vector<short> expected_keys;
      std::vector<affine<>> expected_maps;
      for (std::size_t i = 0; i < size; ++i) {
        if (i > 0 && keys[i] == keys[i - 1]) {
          expected_maps.back() = compose{}(expected_maps.back(), maps[i]);
        } else {
          expected_keys.push_back(keys[i]);
          expected_maps.push_back(maps[i]);
        }
      }
      const auto [group_keys, joined] =
          clk::reduce_by_key(clk::buffer(keys), clk::buffer(maps), compose{});
      ASSERT_TRUE(same(group_keys, expected_keys));
      ASSERT_TRUE(same(joined, expected_maps));
    }
  }
}

TEST(ReduceByKey, MakesRoomWhenTheGroupsBecomeMany) {
  constexpr std::int64_t size = 9000, large = std::int64_t{1} << 40;
  const auto values = clk::iota(large, large + size);
  for (const std::int64_t run : {size, std::int64_t{1}}) {
    const auto keys = clk::iota(size) | clk::transform([=](std::int64_t i) { return i / run; });
    const auto [group_keys, sums] = clk::reduce_by_key(keys, values);
    ASSERT_EQ(sums.size(), size / run);
    for (std::int64_t i = 0; i < size / run; ++i) {
      ASSERT_EQ(group_keys[i], i);
      ASSERT_EQ(sums[i], run * (large + i * run) + run * (run - 1) / 2);
    }
  }
}

int twice(int v) { return 2 * v; }

TEST(Sources, ZipPairsUpPipelines) {
  const std::list<char> letters{'a', 'b', 'c'};
  const auto zipped = clk::zip(clk::iota(-1, 2) | clk::transform(clk::fn<twice>),
                               clk::on_device(letters), clk::buffer{0.5, 1.5, 2.5});
  EXPECT_EQ(zipped | clk::to_vector(), (std::vector<std::tuple<int, char, double>>{
                                           {-2, 'a', 0.5}, {0, 'b', 1.5}, {2, 'c', 2.5}}));
}

TEST(Sources, CartesianProductRunsItsSecondInputFastest) {
  const auto pairs = clk::cartesian_product(clk::buffer{10, 20}, clk::iota(3));
  EXPECT_EQ(pairs | clk::transform([](int a, int b) { return a + b; }) | clk::to_vector(),
            (std::vector{10, 11, 12, 20, 21, 22}));
}

TEST(Sources, RefuseImpossibleSizes) {
  EXPECT_THAT([] { clk::zip(clk::iota(3), clk::iota(4)); },
              ThrowsMessage<clk::error>(HasSubstr("3 and 4")));
  EXPECT_THROW(clk::iota(-1), clk::error);
  EXPECT_THROW(clk::cartesian_product(clk::iota(SIZE_MAX), clk::iota(2)), clk::error);
  EXPECT_THROW(clk::reduce_by_key(clk::buffer<short>(2), clk::buffer(random_maps(1)), compose{}),
               clk::error);
}

TEST(ForEach, ChangesTheElementsOfARange) {
  std::vector<int> values{1, -2, 3, -4};
  clk::on_device(values) | clk::filter([](int v) { return v < 0; }) |
      clk::for_each([](int& v) { v = 0; });
  EXPECT_EQ(values, (std::vector{1, 0, 3, 0}));
}

TEST(Faults, InAStageNameItsLineAndLeaveTheDeviceUsable) {
  const clk::buffer<int> table{0, 1, 1};
  const auto select = [&](int count) {
    return clk::iota(count) | clk::filter([=](int i) { return table[i] != 0; }) | clk::to_vector();
  };
  EXPECT_THAT([&] { select(4); }, ThrowsMessage<clk::error>(HasSubstr("scan_test.cpp")));
  EXPECT_EQ(select(3), (std::vector{1, 2}));
}

TEST(Fusion, StagesAddNoLaunchAndNoBuffer) {
  const clk::buffer<int> x(10'000, 3);
  const auto chain = clk::zip(x, clk::iota(10'000)) |
                     clk::transform([](int a, int i) { return a * i; }) | clk::enumerate() |
                     clk::filter([](std::size_t i, int) { return i % 2 == 0; }) |
                     clk::transform([](const auto& entry) { return std::get<1>(entry) + 1; });

  EXPECT_EQ(x | clk::sum(), 30'000);  // a sum in tiles keeps its totals' storage for the next
  const clk::counters start = clk::statistics();
  EXPECT_EQ(chain | clk::sum(), 3 * 4999 * 5000 + 5000);
  const clk::counters summed = clk::statistics();
  EXPECT_EQ(summed.launches - start.launches, 1);
  // A total for each part.
  EXPECT_EQ(summed.allocations - start.allocations, clk::detail::use_tiles() ? 0 : 1);

  EXPECT_EQ((chain | clk::to_buffer()).size(), 5000);  // which keeps the tiles' board
  const clk::counters warm = clk::statistics();
  EXPECT_EQ((chain | clk::to_buffer()).size(), 5000);
  const clk::counters collected = clk::statistics();
  const bool looks_back = clk::detail::use_tiles() && clk::detail::groups_start_in_order();
  EXPECT_EQ(collected.launches - warm.launches, looks_back ? 1 : 2);
  // The result, and the chunks' counts.
  EXPECT_EQ(collected.allocations - warm.allocations, clk::detail::use_tiles() ? 1 : 2);
}

}  // namespace
