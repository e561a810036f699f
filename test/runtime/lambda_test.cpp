// What only a lambda can ask of the runtime: captured host ranges, large values, and launch
// options.
#include <array>
#include <atomic>
#include <cstdlib>
#include <string>
#include <thread>

#include "checks.hpp"

namespace {

std::size_t heap_allocations = 0;
thread_local bool counts_allocations = false;

TEST(Lambda, ReachesHostRangesAndBuffersTogether) {
  const std::string digits = "3141";
  const clk::buffer<int> offsets{10, 20, 30, 40};
  ints out(4);
  clk::parallel_for(4, [&](std::size_t i) { out[i] = digits[i] - '0' + offsets[i]; });
  EXPECT_EQ(out, ints({13, 21, 34, 41}));
}

TEST(Lambda, ReadsItsCapturesBeforeItReturns) {
  std::array<int, 5000> table{};
  const clk::buffer<int> out(3);
  for (int round = 0; round < 3; ++round) {
    table[4000 + round] = round + 1;
    clk::parallel_for(1, [out, round, table](std::size_t) { out[round] = table[4000 + round]; });
    table.fill(-1);
  }
  EXPECT_EQ(out.to_vector(), ints({1, 2, 3}));
}

TEST(Lambda, FailsInTheSameWordsOnEveryDevice) {
  const clk::buffer<int> values(6);
  const auto overrun = [=](int row, int column) { values[row * 3 + column] = 1; };
  const std::string line = "lambda_test.cpp:" + std::to_string(__LINE__ - 1);
  EXPECT_THAT(error_from([&] { clk::parallel_for({3, 1}, overrun).wait(); }),
              AllOf(HasSubstr(line), HasSubstr("index 6 is out of range for size 6"),
                    HasSubstr("work-item {2, 0}")));

  const auto refuse = [=](std::size_t i) {
    if (i == 4) throw std::runtime_error("not the fifth");
    values[i] = 2;
  };
  EXPECT_THAT(error_from([&] { clk::parallel_for(6, refuse).wait(); }),
              AllOf(HasSubstr("not the fifth"), HasSubstr("work-item 4")));
}

TEST(Lambda, ThatCrossesRowsVisitsEachIndexOnce) {
  for (const auto [planes, rows, columns] : {std::array{1, 1, 1}, {2, 3, 500}, {3, 777, 21}}) {
    const clk::buffer<int> visits(planes * rows * columns);
    clk::parallel_for({planes, rows, columns},
                      [=, height = rows, width = columns](int z, int y, int x) {
                        ++visits[(z * width + x) * height + y];
                      });
    EXPECT_EQ(visits.to_vector(), ints(visits.size(), 1));
  }
}

TEST(Lambda, AWarmLaunchAllocatesNothing) {
  const clk::buffer<int> values(100);
  const auto launch_many = [&] {
    for (int round = 0; round < 1100; ++round) {
      clk::parallel_for(100, [=](std::size_t i) { values[i] += round; });
    }
    clk::finish();
  };
  launch_many();
  counts_allocations = true;
  launch_many();
  counts_allocations = false;
  EXPECT_LE(heap_allocations, 2);  // by the wait
}

TEST(Lambda, MayCaptureAReferenceIntoABuffer) {
  const clk::buffer<int> values(5000);
  const int& first = values[0];
  const clk::buffer<int> head = values.slice(0, 1);
  const clk::buffer<int> tail = values.slice(4999, 1);
  clk::queue(clk::devices().front()).parallel_for(1, [=](int i) { head[i] = 5; });
  clk::parallel_for(1, [&first, tail](int i) { tail[i] = first; });
  EXPECT_EQ(tail[0], 5);
}

std::ptrdiff_t distance_on_device(std::span<const int> from, std::span<const int> to) {
  const clk::buffer<std::ptrdiff_t> result(1);
  const auto between = [](const auto& ends) { return ends.second - ends.first; };
  clk::parallel_for(1, [=](int) { result[0] = between(std::pair(from.data(), to.data())); });
  return result[0];
}

TEST(Lambda, SeesSpansAtTheirDistance) {
  const ints on_host(1 << 20);
  const clk::buffer<int> in_buffer(1 << 20);
  for (const std::span<const int> all : {std::span(on_host), in_buffer.read()}) {
    EXPECT_EQ(distance_on_device(all.first(8), all.last(8)), (1 << 20) - 8);
    EXPECT_EQ(distance_on_device(all.subspan(5000, 1), all.first(0)), -5000);
    EXPECT_EQ(distance_on_device(all.last(0), all), -(1 << 20));
    EXPECT_EQ(distance_on_device(all.subspan(3, 0), all.subspan(9000, 0)), 8997);
  }
}

TEST(Lambda, MayHaveLargeArraysOnTheHost) {
  const clk::queue host(clk::host_device());
  const clk::buffer<int> out(2);
  const auto work = [=](int i, auto pause) {
    int scratch[3'000'000];
    for (int j = 0; j < 3'000'000; j += 1000) scratch[j] = i + j;
    pause();
    out[i] += scratch[out[i] % 2 * 1000 + 5000];
  };
  host.parallel_for(2, [=](int i) { work(i, [] {}); });
  host.parallel_for(clk::groups(2, 2),
                    [=](clk::item<1> it) { work(it.global_id(), [&] { it.barrier(); }); });
  EXPECT_EQ(out.to_vector(), ints({10'000, 11'002}));
}

/// Numbers the elements from 1, in three dimensions whose rows do not end where slices do.
clk::event number(std::span<int> values, const clk::launch_options& options) {
  const auto kernel = [=](int plane, int row, int column) {
    const int position = (plane * 101 + row) * 1009 + column;
    values[position] += position + 1;
  };
  return clk::parallel_for({7, 101, 1009}, kernel, options);
}

constexpr std::size_t numbered = 7 * 101 * 1009;

TEST(Slices, ReportProgressAndCoverEverything) {
  const clk::buffer<int> values(numbered);
  std::vector<std::uint64_t> reports;
  const auto progress = [&](std::uint64_t done, std::uint64_t total) {
    EXPECT_EQ(total, numbered);
    EXPECT_EQ(values.slice(done - 1, 1).read()[0], done);
    reports.push_back(done);
  };
  const clk::event launched = number(values, {.progress = progress});
  EXPECT_TRUE(launched.done());
  EXPECT_FALSE(launched.stopped());
  EXPECT_GT(reports.size(), 1);
  EXPECT_EQ(reports.back(), numbered);
  EXPECT_TRUE(values.to_vector() == counting(numbered, 1));
}

TEST(Slices, StopAfterTheIndexesReported) {
  ints values(numbered);
  std::stop_source source;
  std::size_t reported = 0;
  const auto stop_midway = [&](std::uint64_t done, std::uint64_t) {
    reported = done;
    if (done > 2000) source.request_stop();
  };
  EXPECT_TRUE(number(values, {.stop = source.get_token(), .progress = stop_midway}).stopped());
  ints expected = counting(reported, 1);
  expected.resize(numbered);
  EXPECT_TRUE(values == expected);

  EXPECT_TRUE(number(values, {.stop = source.get_token()}).stopped());
  EXPECT_TRUE(values == expected);
}

// `progress` stands for another thread, which writes while the device has the elements.
TEST(Slices, CopyBackOnlyWhatTheyChanged) {
  struct pair {
    short kernels;
    char hosts;
  };
  for (const std::size_t size : {1000, 1'500'000}) {
    std::vector<pair> pairs(size);
    ints numbers(size);
    const auto write_the_rest = [&](std::uint64_t, std::uint64_t) {
      pairs[5].hosts = pairs.back().hosts = 1;
      numbers[6] = numbers.back() = 1;
    };
    const auto kernel = [&](std::size_t i) {
      pairs[i].kernels = 256;
      if (i % 2 != 0 || i > 500) numbers[i] = 2;
    };
    clk::parallel_for(size - 1, kernel, {.progress = write_the_rest});
    EXPECT_EQ(pairs[5].hosts + pairs.back().hosts + numbers[6] + numbers.back(), 4);
    EXPECT_EQ(std::ranges::count(pairs, 256, &pair::kernels), size - 1);
    EXPECT_EQ(std::ranges::count(numbers, 2), size - 252);
  }
}

TEST(Lambda, CopiesBackNothingOverAnotherThreadsWrites) {
  ints values(4000);
  const auto round = [&] {
    clk::parallel_for(1000, [&](int i) { values[i] += 1; });
    clk::parallel_for(4000, [&](int i) {
      if (i >= 2000) return;
      values[i] += 1;
    });
  };
  round();  // or the writer would be done before the builds
  std::atomic<bool> done = false;
  const std::jthread writer([&] {
    for (int& value : std::span(values).last(2000)) {
      value = -1;
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
    done = true;
  });
  int rounds = 1;
  for (; !done; ++rounds) round();
  ints expected(1000, 2 * rounds);
  expected.resize(2000, rounds);
  expected.resize(4000, -1);
  EXPECT_TRUE(values == expected);
}

TEST(Slices, EndWhenProgressThrows) {
  ints values(numbered);
  const auto give_up = [](std::uint64_t, std::uint64_t) { throw std::range_error("enough"); };
  EXPECT_THROW(number(values, {.progress = give_up}), std::range_error);
  EXPECT_EQ(values.front(), 1);
  EXPECT_EQ(values.back(), 0);
}

}  // namespace

void* operator new(std::size_t bytes) {
  if (counts_allocations) ++heap_allocations;
  if (void* memory = std::malloc(bytes)) return memory;
  throw std::bad_alloc();
}

[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
