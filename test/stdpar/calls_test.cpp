// The ways in which programs spell their calls, iterators and functions.
#include "forwarding.hpp"
// The header above must come first.
#include <gtest/gtest.h>

#include <atomic>
#include <boost/iterator/transform_iterator.hpp>
#include <clk/statistics.hpp>
#include <cstdlib>
#include <deque>
#include <execution>
#include <list>
#include <numeric>
#include <ranges>
#include <thread>
#include <vector>

namespace {

namespace ex = std::execution;

constexpr int size = 1000;

std::vector<int> counting_up(int step = 1) {
  std::vector<int> numbers(size);
  for (int i = 0; i < size; ++i) numbers[i] = i * step;
  return numbers;
}

bool launches(const auto& work) {
  const auto before = clk::statistics().launches;
  work();
  return clk::statistics().launches != before;
}

#define EXPECT_LAUNCH(...) EXPECT_TRUE(launches([&] { __VA_ARGS__; }))

/// As programs write them: no iterator by C++20's concepts, and a reference to its own member.
struct counter {
  using iterator_category = std::random_access_iterator_tag;
  using value_type = int;
  using difference_type = int;
  using pointer = const int*;
  using reference = const int&;

  explicit counter(int first) : value(first) {}
  reference operator*() const { return value; }
  counter& operator++() { return ++value, *this; }
  counter operator+(int step) const { return counter(value + step); }
  int operator-(counter other) const { return value - other.value; }
  bool operator==(const counter&) const = default;

 private:
  int value;
};

struct adds_one {
  void operator()(int& number) { ++number; }
};

int doubled(int number) { return 2 * number; }

void double_all(std::vector<int>& numbers) {
  std::transform(ex::par, numbers.begin(), numbers.end(), numbers.begin(), doubled);
  std::transform(ex::par, numbers.begin(), numbers.end(), numbers.begin(),
                 static_cast<int (*)(int)>(std::abs));
}

TEST(Calls, FunctionsMayBeGivenByName) {
  std::vector<int> numbers = counting_up(-1);
  const auto before = clk::statistics().launches;
  double_all(numbers);
  EXPECT_EQ(clk::statistics().launches, before + 2);
  EXPECT_EQ(numbers, counting_up(2));
}

TEST(Calls, PoliciesMayBeForwarded) {
  std::vector<int> numbers = counting_up();
  ex::parallel_policy own;
  EXPECT_LAUNCH(scale(own, numbers, 2));
  EXPECT_LAUNCH(scale(ex::par_unseq, numbers, 3));
  EXPECT_FALSE(launches([&] { scale(ex::seq, numbers, 5), scale(ex::unseq, numbers, 7); }));
  EXPECT_EQ(numbers, counting_up(210));
}

TEST(Calls, CountingIteratorsIndexCapturedPointers) {
  std::vector<int> numbers(size);
  int* const first = numbers.data();
  EXPECT_LAUNCH(std::for_each(ex::par, counter(0), counter(size), [=](int i) { first[i] = i; }));
  EXPECT_LAUNCH(std::for_each_n(ex::par, std::views::iota(0L).begin(), size,
                                [&](long i) { numbers[i] *= 2; }));
  EXPECT_EQ(numbers, counting_up(2));
}

TEST(Calls, AnElementsAddressGivesItsIndex) {
  std::vector<int> numbers(size);
  EXPECT_LAUNCH(std::for_each(ex::par, numbers.rbegin(), numbers.rend(),
                              [first = numbers.data()](int& x) { x = int(&x - first); }));
  EXPECT_EQ(numbers, counting_up());

  // Its neighbours may lie outside the range.
  std::vector<int> steps(size - 2);
  EXPECT_LAUNCH(std::transform(ex::par, numbers.begin() + 1, numbers.end() - 1, steps.begin(),
                               [](const int& x) { return (&x)[1] - (&x)[-1]; }));
  EXPECT_EQ(steps, std::vector<int>(size - 2, 2));
}

TEST(Calls, ViewsAndMoveIterators) {
  const std::vector<int> numbers = counting_up();
  const auto tripled = numbers | std::views::transform([](int x) { return 3 * x; });
  std::vector<int> copied(size);
  EXPECT_LAUNCH(std::copy(ex::par, tripled.begin(), tripled.end(), copied.begin()));
  EXPECT_EQ(copied, counting_up(3));
  EXPECT_LAUNCH(std::copy(ex::par, std::make_move_iterator(numbers.begin()),
                          std::make_move_iterator(numbers.end()), copied.begin()));
  EXPECT_EQ(copied, numbers);
  const auto negated = boost::make_transform_iterator(numbers.begin(), std::negate<int>());
  EXPECT_LAUNCH(std::copy_n(ex::par, negated, size, copied.begin()));
  EXPECT_EQ(copied, counting_up(-1));
}

TEST(Calls, ViewsWhoseFunctionsCapture) {
  const std::vector<int> numbers = counting_up();
  const char shift = 1;
  const long factor = 5;
  const auto view =
      std::views::iota(0, size) |
      std::views::transform([&, shift](int i) { return numbers[i] + shift; }) |
      std::views::reverse |
      std::views::transform([=](int x) { return int(factor * (size - x + 1 - shift)); });
  std::vector<int> copied(size);
  EXPECT_LAUNCH(std::move(ex::par, view.begin(), view.end(), copied.begin()));
  EXPECT_EQ(copied, counting_up(5));

  auto places = std::views::iota(0, size) |
                std::views::transform([&](int i) -> int& { return copied[size - 1 - i]; });
  std::vector<int> others = counting_up(7);
  EXPECT_LAUNCH(std::swap_ranges(ex::par, places.begin(), places.end(), others.begin()));
  EXPECT_TRUE(std::ranges::equal(places, counting_up(7)));
  EXPECT_TRUE(std::ranges::equal(others | std::views::reverse, counting_up(5)));
}

TEST(Calls, Atomics) {
  constexpr auto relaxed = std::memory_order_relaxed;
  const std::vector<int> numbers = counting_up();
  std::vector<std::atomic<unsigned>> bins(10);
  std::atomic<long> next = 0;
  std::atomic<int> largest = 0;
  std::atomic<float> total = 0;
  double last = 0;
  long balance = 0;
  std::vector<int> shuffled(size);
  EXPECT_LAUNCH(std::for_each(ex::par, numbers.begin(), numbers.end(), [&](int x) {
    ++bins[x % 10];
    __atomic_add_fetch(&balance, 3, __ATOMIC_SEQ_CST);
    __sync_fetch_and_sub(&balance, 1);
    total -= 0.5F;
    shuffled[next.fetch_add(1, relaxed)] = x;
    std::atomic_ref(last).store(2.5, relaxed);
    int seen = largest.load(relaxed);
    while (seen < x && !largest.compare_exchange_weak(seen, x, relaxed)) {
    }
  }));
  for (const unsigned count : bins) EXPECT_EQ(count, size / 10U);
  EXPECT_EQ(total, -0.5F * size);
  EXPECT_EQ(last, 2.5);
  EXPECT_EQ(balance, 2 * size);
  EXPECT_EQ(largest, size - 1);
  std::ranges::sort(shuffled);
  EXPECT_EQ(shuffled, numbers);
}

TEST(Calls, AtomicsWhoseOrderCannotMatter) {
  std::atomic<int> count = 0;
  std::vector<int> even(size / 2);
  EXPECT_LAUNCH(std::for_each_n(ex::par, counter(0), size, [&](int i) {
    if (i % 2 == 0) even[count++] = i / 2;
  }));
  EXPECT_EQ(std::reduce(even.begin(), even.end()), size * (size - 2) / 8);

  EXPECT_LAUNCH(std::for_each_n(ex::par, counter(0), size, [&](int i) {
    for (int seen = count; seen < i && !count.compare_exchange_weak(seen, i);) {
    }
  }));
  EXPECT_EQ(count, size - 1);

  std::atomic<bool> changed = false;
  EXPECT_LAUNCH(std::for_each(ex::par, even.begin(), even.end(), [&](int& x) {
    if (std::exchange(x, 0) == 7) changed = true;
  }));
  EXPECT_TRUE(changed);
}

int global_numbers[size];

TEST(Calls, GlobalsAndStaticsMayBeWritten) {
  static std::vector<int> kept(size);
  static int steps[2] = {1, 1};
  steps[1] = 3;
  EXPECT_LAUNCH(std::for_each_n(ex::par, counter(0), size, [](int i) {
    global_numbers[i] = i;
    global_numbers[i] *= 2;
    kept[i] = global_numbers[i] / 2 * steps[i >= 0 ? 1 : 0];
  }));
  EXPECT_TRUE(std::ranges::equal(global_numbers, counting_up(2)));
  EXPECT_EQ(kept, counting_up(3));
}

TEST(Calls, PointersMayBeSortedAndSelected) {
  const std::vector<int> numbers = counting_up(-1);
  std::vector<const int*> places(size);
  for (int i = 0; i < size; ++i) places[i] = &numbers[i];
  EXPECT_LAUNCH(std::sort(ex::par, places.begin(), places.end(),
                          [](const int* left, const int* right) { return *left < *right; }));
  for (int i = 0; i < size; ++i) ASSERT_EQ(places[i], &numbers[size - 1 - i]);
  EXPECT_LAUNCH(places.erase(std::remove(ex::par, places.begin(), places.end(), &numbers.back()),
                             places.end()));
  EXPECT_EQ(places.front(), &numbers[size - 2]);
}

TEST(Calls, AnotherThreadMayUpdateTheSameAtomic) {
  std::atomic<long> count = 0;
  long own = 0;
  std::jthread other([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); ++own) ++count;
  });
  for (int round = 0; round < 5; ++round)
    EXPECT_LAUNCH(std::for_each_n(ex::par, counter(0), size, [&](int) { ++count; }));
  other = {};
  EXPECT_EQ(count, own + 5L * size);
}

TEST(Calls, DequesAndLists) {
  std::deque<int> deque(size, 1);
  std::list<int> list(size, 1);
  EXPECT_LAUNCH(std::for_each(ex::par, deque.begin(), deque.end(), adds_one{}));
  EXPECT_LAUNCH(std::for_each(ex::par, list.begin(), list.end(), adds_one{}));
  EXPECT_EQ(deque, std::deque<int>(size, 2));
  EXPECT_EQ(list, std::list<int>(size, 2));
}

struct ragged {
  int** rows;
  [[nodiscard]] int& at(int row, int i) const { return rows[row][i]; }
};

TEST(Calls, AnAccessorMayFollowTwoPointers) {
  std::vector<int> numbers(size);
  std::vector<int*> rows = {nullptr, numbers.data()};
  const ragged table{rows.data()};
  EXPECT_LAUNCH(std::for_each_n(ex::par, counter(0), size, [&](int i) { table.at(1, i) = i; }));
  EXPECT_EQ(numbers, counting_up());
}

TEST(Calls, OneWithinAnotherIsSerial) {
  std::vector<std::vector<int>> rows(50, counting_up());
  std::vector<int> sums(rows.size());
  const auto before = clk::statistics().launches;
  std::transform(ex::par, rows.begin(), rows.end(), sums.begin(), [](const std::vector<int>& row) {
    return std::reduce(ex::par, row.begin(), row.end());
  });
  EXPECT_EQ(clk::statistics().launches, before + 1);
  EXPECT_EQ(sums, std::vector<int>(rows.size(), size * (size - 1) / 2));
}

TEST(Calls, APredicateRunsOnceForEachElement) {
  const std::vector<int> numbers = counting_up();
  std::vector<int> calls(size);
  std::vector<int> even(size / 2);
  EXPECT_LAUNCH(
      std::copy_if(ex::par, numbers.begin(), numbers.end(), even.begin(),
                   [&](const int& x) { return ++calls[&x - numbers.data()], x % 2 == 0; }));
  EXPECT_EQ(calls, std::vector<int>(size, 1));
  EXPECT_EQ(even.back(), size - 2);
}

}  // namespace
