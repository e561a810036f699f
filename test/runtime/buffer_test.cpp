#include <array>
#include <list>
#include <sstream>

#include "checks.hpp"
#include "kernels.hpp"

namespace {

static_assert(std::ranges::contiguous_range<clk::buffer<int>>);
static_assert(!std::is_constructible_v<clk::buffer<int>, clk::buffer<const int>>);

TEST(Buffer, IsMadeFromSizesValuesAndRanges) {
  struct particle {
    float mass = 1;
    int steps;
  };
  EXPECT_EQ(clk::buffer<int>(3).to_vector(), ints({0, 0, 0}));
  EXPECT_EQ(clk::buffer<int>(2, 7).to_vector(), ints({7, 7}));
  EXPECT_EQ(clk::buffer<int>(std::list<short>{1, 2}).to_vector(), ints({1, 2}));
  EXPECT_EQ(clk::buffer(std::vector{true, false}).to_vector(), std::vector({true, false}));
  EXPECT_EQ(clk::buffer<particle>(2)[1].mass, 1);
  EXPECT_EQ(clk::buffer<particle>(2)[1].steps, 0);
  EXPECT_EQ(clk::buffer<int>(5, clk::uninitialized).size(), 5);
  EXPECT_TRUE(clk::buffer<int>(ints()).clone().empty());
}

TEST(Buffer, RefusesImpossibleSizes) {
  EXPECT_THAT(error_from([] { return clk::buffer<int>(-4); }), HasSubstr("-4 is negative"));
  EXPECT_THAT(error_from([] { return clk::buffer<int>(SIZE_MAX / 2); }), HasSubstr("too large"));
  EXPECT_THAT(error_from([] { return clk::buffer<int>(1LL << 44); }), HasSubstr("too large"));
}

TEST(Buffer, ChecksIndexesAndSlicesOnTheHost) {
  const clk::buffer<int> values(4);
  EXPECT_THAT(error_from([&] { return values[-1]; }),
              AllOf(HasSubstr("buffer_test.cpp:"), HasSubstr("index -1"), HasSubstr("size 4")));
  EXPECT_THAT(error_from([&] { return values.slice(3, SIZE_MAX); }), HasSubstr("past the end"));
  EXPECT_THAT(error_from([&] { values.assign({1, 2}); }), HasSubstr("has 2 elements"));
}

TEST(Buffer, CopiesShareAndClonesDoNot) {
  const clk::buffer<int> values{1, 2, 3};
  const clk::buffer<const int> shared = values;
  const clk::buffer<int> cloned = values.clone();
  EXPECT_EQ(shared[0], 1);
  clk::launch<add>(3, 10, values);
  EXPECT_EQ(shared[0], 11);
  EXPECT_EQ(cloned[0], 1);
}

TEST(Buffer, Prints) {
  std::ostringstream out;
  out << clk::buffer<int>{1, 2} << clk::buffer<std::uint8_t>{65} << clk::buffer<int>();
  EXPECT_EQ(out.str(), "[1, 2][65][]");
}

TEST(Buffer, ReusedMemoryStartsAtZero) {
  const std::size_t size = 1 << 18;
  for (int round = 0; round < 3; ++round) {
    const clk::buffer<int> values(size);
    clk::launch<add>(size / 2, 5, values.slice(1, size / 2));
    EXPECT_EQ(std::accumulate(values.begin(), values.end(), 0), 5 * size / 2);
    values.fill(9);
  }
}

TEST(Buffer, MovesOnlyWhatTheOtherSideNeeds) {
  const clk::buffer<int> values(counting(1000));
  clk::counters last = clk::statistics();
  const auto expect_moved = [&](std::uint64_t to_device, std::uint64_t to_host) {
    const clk::counters before = std::exchange(last, clk::statistics());
    EXPECT_EQ(last.bytes_to_device - before.bytes_to_device, if_copied(to_device));
    EXPECT_EQ(last.bytes_to_host - before.bytes_to_host, if_copied(to_host));
  };

  clk::launch<add>(1000, 1, values);
  clk::launch<add>(1000, 1, values);
  expect_moved(4000, 0);
  EXPECT_EQ(values.slice(10, 5).read()[0], 12);
  values.slice(20, 2).assign({0, 0});
  clk::launch<add>(1000, 1, values);
  expect_moved(8, 20);

  const std::span<const int> only_read = values;
  EXPECT_EQ(only_read[20], 1);
  clk::launch<add>(1000, 1, values);
  expect_moved(0, 4000);
  values[0] = 0;
  clk::launch<add>(1000, 1, values);
  expect_moved(4000, 4000);

  clk::launch<add>(1000, 1, clk::buffer<int>(1000));  // zeroes are made where they are needed
  expect_moved(0, 0);
}

TEST(Buffer, FillsWithElementsOfAnySize) {
  using triple = std::array<int, 3>;
  const clk::buffer<triple> values(100'003);
  values.slice(1, 100'001).fill({1, 2, 3});
  std::vector<triple> expected(100'003, {1, 2, 3});
  expected.front() = expected.back() = {};
  EXPECT_TRUE(values.to_vector() == expected);
}

TEST(Buffer, LargeTransfersArriveWhole) {
  const std::size_t size = 5'000'011;
  const clk::buffer<int> values(counting(size));
  clk::launch<add>(size, 3, values);
  ints fetched(size);
  clk::copy(values, fetched);
  EXPECT_TRUE(fetched == counting(size, 3));
}

}  // namespace
