#include <thread>

#include "checks.hpp"
#include "kernels.hpp"

namespace {

TEST(Launch, VisitsEachIndexOnce) {
  for (const std::size_t size : {0, 1, 2, 63, 257, 8191, 16'384, 16'385, 65'537, 1'000'003}) {
    const clk::buffer<int> values(size + 2);
    clk::launch<add>(size, 1, values.slice(1, size + 1));
    ints expected(size + 2, 1);
    expected.front() = expected.back() = 0;
    EXPECT_TRUE(values.to_vector() == expected) << size;
  }
}

TEST(Launch, VisitsEachIndexOnceInTwoDimensions) {
  const std::pair<int, int> sizes[] = {{0, 5},     {5, 0},       {1, 1},    {3, 100'003},
                                       {251, 509}, {100'003, 1}, {17, 1021}};
  for (const auto& [rows, columns] : sizes) {
    const clk::buffer<int> values(rows * columns);
    clk::launch<visit_2d>({rows, columns}, columns, values);
    EXPECT_TRUE(values.to_vector() == counting(values.size(), 1)) << rows << " x " << columns;
  }
}

TEST(Launch, VisitsEachIndexOnceInThreeDimensions) {
  // The last has more groups along its slowest dimension than a GPU takes at once.
  const std::array<std::size_t, 3> sizes[] = {
      {1, 1, 1}, {37, 41, 43}, {2, 1, 70'001}, {270'001, 4, 33}};
  for (const auto& [planes, rows, columns] : sizes) {
    const clk::buffer<int> values(planes * rows * columns);
    clk::launch<visit_3d>({planes, rows, columns}, rows, columns, values);
    EXPECT_TRUE(values.to_vector() == counting(values.size(), 1)) << planes;
  }
}

TEST(Launch, ReachesIndexesBeyond32Bits) {
  const clk::buffer<int> visits(4097 * sample_width);
  clk::launch<sample_visits>(4096 * sample_stride + 5, visits);
  ints expected(4096 * sample_width + 5, 1);
  expected.resize(visits.size());
  EXPECT_TRUE(visits.to_vector() == expected);
}

TEST(Launch, RefusesImpossibleSizes) {
  const clk::buffer<int> values(1);
  EXPECT_THAT(error_from([&] { clk::launch<add>(-3, 1, values); }), HasSubstr("-3 is negative"));
  EXPECT_THAT(error_from([&] { clk::launch<visit_2d>({1, 1LL << 31}, 1, values); }),
              AllOf(HasSubstr("kernels."), HasSubstr("2147483648"), HasSubstr("2147483647")));
  const std::size_t huge = std::size_t{1} << 30;
  EXPECT_THAT(error_from([&] { clk::launch<visit_3d>({huge, huge, huge}, 1, 1, values); }),
              HasSubstr("too large"));
}

TEST(Launch, ArgumentsMayOverlap) {
  const clk::buffer<int> values(ints(100'000, 1));
  clk::launch<accumulate>(100'000, values, values);
  EXPECT_TRUE(values.to_vector() == ints(100'000, 4));

  ints host(100'000, 1);
  clk::launch<accumulate>(99'990, std::span(host).subspan(3), std::span(host).subspan(3, 99'990));
  EXPECT_EQ(std::ranges::count(host, 4), 99'990);
  EXPECT_EQ(host[2] + host[99'993], 2);
}

TEST(Launch, ASpanOfABufferMeansTheBuffer) {
  const clk::buffer<int> values(4);
  const std::span<int> middle = std::span<int>(values).subspan(1, 2);
  clk::launch<add>(4, 1, values);
  clk::launch<add>(2, 10, middle);
  clk::launch<accumulate>(2, middle, values.slice(1, 2));
  EXPECT_EQ(values.to_vector(), ints({1, 44, 44, 1}));
}

TEST(Launch, OverASpanOfABufferWaitsAndThrows) {
  const clk::buffer<int> values(1);
  const std::span<int> span = values;
  EXPECT_TRUE(clk::launch<scramble>(1, 2'000'000, span).done());
  EXPECT_THAT(
      error_from([&] { clk::launch<gather>(1, clk::buffer<int>{3}, values.clone(), span); }),
      HasSubstr("index 3"));
}

TEST(Launch, CopiesBackOnlyWhatItMayWrite) {
  static const int constants[] = {1, 2, 3};  // in memory that cannot be written
  ints host(3);
  const clk::counters before = clk::statistics();
  clk::launch<accumulate>(3, constants, host);
  EXPECT_EQ(host, ints({2, 4, 6}));
  EXPECT_EQ(clk::statistics().bytes_to_host - before.bytes_to_host, if_copied(12));
}

TEST(Launch, ThreadsTakeTurnsOnHostRanges) {
  ints host(5000);
  {
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int thread = 0; thread < 4; ++thread) {
      threads.emplace_back([&, thread] {
        const clk::queue own;
        const std::span<int> tail = std::span(host).subspan(thread);
        for (int round = 0; round < 50; ++round) own.launch<add>(tail.size(), 1, tail);
      });
    }
  }
  ints expected{50, 100, 150};
  expected.resize(host.size(), 200);
  EXPECT_EQ(host, expected);
}

TEST(Launch, KeepsItsBuffersAlive) {
  const clk::buffer<int> result(1000);
  {
    const clk::buffer<int> temporary(ints(1000, 5));
    clk::launch<scramble>(1000, 10'000, temporary);
    clk::launch<accumulate>(1000, temporary, result);
  }
  const clk::buffer<int> successor(ints(1000, -1));
  EXPECT_EQ(result[999], static_cast<int>(2U * scrambled(5, 10'000)));
}

TEST(Launch, ReportsABadIndexAndGoesOn) {
  const clk::buffer<int> indexes{0, 1, -7, 2};
  const clk::buffer<int> from{10, 20, 30};
  const clk::buffer<int> to(4);
  EXPECT_THAT(error_from([&] { clk::launch<gather>(4, indexes, from, to).wait(); }),
              AllOf(HasSubstr("kernels.cpp:"), HasSubstr("index -7"), HasSubstr("size 3"),
                    HasSubstr("work-item 2 of gather")));
  indexes[2] = 0;
  clk::launch<gather>(4, indexes, from, to);
  EXPECT_EQ(to.to_vector(), ints({10, 20, 10, 30}));
}

TEST(Launch, OverAHostRangeThrowsItsOwnFailure) {
  ints to(1);
  EXPECT_THAT(error_from([&] { clk::launch<gather>(1, ints{0}, clk::buffer<int>(), to); }),
              HasSubstr("index 0 is out of range for size 0"));
}

}  // namespace
