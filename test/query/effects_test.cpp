// How often queries call the user's functions, and what those may change.
#include <cstdio>
#include <numeric>
#include <span>

#include "inputs.hpp"

namespace {

/// The identity, which counts its calls for each number.
struct counted {
  clk::buffer<int> calls;

  int operator()(int value) const {
    ++clk::atomic_ref(calls[value]);
    return value;
  }
};

struct is_counted_odd {
  counted count;

  bool operator()(int value) const { return count(value) % 2 != 0; }
};

class Calls : public testing::Test {
 protected:
  /// Also starts the counts afresh.
  testing::AssertionResult were_once_each() const {
    const testing::AssertionResult result = same(count.calls, std::vector(all.size(), 1));
    count.calls.fill(0);
    return result;
  }

  const int size = clk::current_device().platform() == "Oclgrind" ? 700 : 100'000;
  const counted count{clk::buffer<int>(size)};
  const decltype(clk::iota(0) | clk::transform(count)) numbers =
      clk::iota(size) | clk::transform(count);
  const decltype(clk::iota(0) | clk::filter(is_counted_odd{})) odd_numbers =
      clk::iota(size) | clk::filter(is_counted_odd{count});
  const std::vector<int> all = clk::iota(size) | clk::to_vector();
  const std::vector<int> odd = kept(all, [](int value) { return value % 2 != 0; });
};

TEST_F(Calls, AreOnceEachInReductions) {
  EXPECT_EQ(numbers | clk::count(), all.size());
  EXPECT_TRUE(were_once_each());
  EXPECT_EQ(odd_numbers | clk::count(), odd.size());
  EXPECT_TRUE(were_once_each());
  EXPECT_EQ(numbers | clk::sum(), std::int64_t{size} * (size - 1) / 2);
  EXPECT_TRUE(were_once_each());
  EXPECT_EQ(numbers | clk::max(), size - 1);
  EXPECT_TRUE(were_once_each());
  EXPECT_EQ(odd_numbers | clk::min(std::greater{}), size - 1);
  EXPECT_TRUE(were_once_each());
  EXPECT_EQ(numbers | clk::reduce(0, [](int, int later) { return later; }), size - 1);
  EXPECT_TRUE(were_once_each());
  EXPECT_TRUE(same(numbers | clk::histogram(size), std::vector<std::uint64_t>(all.size(), 1)));
  EXPECT_TRUE(were_once_each());
}

TEST_F(Calls, AreOnceEachInCollectionsAndScans) {
  EXPECT_TRUE(same(numbers | clk::to_buffer(), all));
  EXPECT_TRUE(were_once_each());
  EXPECT_TRUE(same(odd_numbers | clk::to_vector(), odd));
  EXPECT_TRUE(were_once_each());
  EXPECT_TRUE(same(odd_numbers | clk::inclusive_scan([](int, int later) { return later; }), odd));
  EXPECT_TRUE(were_once_each());
  std::vector<std::int64_t> totals(all.size());
  std::exclusive_scan(all.begin(), all.end(), totals.begin(), std::int64_t{5});
  EXPECT_TRUE(same(numbers | clk::exclusive_scan(std::int64_t{5}), totals));
  EXPECT_TRUE(were_once_each());
}

TEST_F(Calls, AreOnceEachForKeysAndValues) {
  const counted of_values{clk::buffer<int>(size)};
  const auto [keys, values] =
      clk::reduce_by_key(numbers, clk::iota(size) | clk::transform(of_values));
  EXPECT_TRUE(same(keys, all));
  EXPECT_TRUE(same(values, all));
  EXPECT_TRUE(were_once_each());
  EXPECT_TRUE(same(of_values.calls, std::vector(all.size(), 1)));
}

TEST_F(Calls, AreOnceEachBeforeAStageThatRepeats) {
  const clk::buffer<int> out(odd.size());
  odd_numbers | clk::enumerate() | clk::for_each([=](std::size_t i, int value) { out[i] = value; });
  EXPECT_TRUE(same(out, odd));
  EXPECT_TRUE(were_once_each());
  const auto pairs = clk::cartesian_product(clk::zip(numbers, clk::iota(size)), clk::iota(3));
  EXPECT_EQ(pairs | clk::count(), 3 * all.size());
  EXPECT_TRUE(were_once_each());
}

TEST_F(Calls, AreAtMostOnceEachInSearches) {
  const int wanted = size / 2 + 1;
  EXPECT_EQ(numbers | clk::find_first([=](int value) { return value >= wanted; }), wanted);
  EXPECT_EQ(std::ranges::max(count.calls.read()), 1);
  EXPECT_TRUE(same(count.calls.slice(0, wanted + 1), std::vector(wanted + 1, 1)));
  count.calls.fill(0);
  EXPECT_TRUE(odd_numbers | clk::all_of([](int value) { return value > 0; }));
  EXPECT_TRUE(were_once_each());
}

TEST(Effects, LeaveAnElementAsTheFilterSawIt) {
  const clk::buffer<int> x{4, 1, 6, 3};
  const auto take_even = [=](std::size_t i, int value) {
    x[i] = 0;
    return value % 2 == 0;
  };
  const auto second = [](std::size_t, int value) { return value; };
  EXPECT_EQ(
      x | clk::enumerate() | clk::filter(take_even) | clk::transform(second) | clk::to_vector(),
      (std::vector{4, 6}));
  x.assign({1, 3, 8, 5});
  EXPECT_EQ(x | clk::enumerate() | clk::find_first(take_even), std::tuple(2U, 8));
}

TEST(Effects, IncludePrinting) {
  const auto print = [](int value) {
    std::printf("saw %d\n", value);
    return true;
  };
  testing::internal::CaptureStdout();
  const std::vector<int> result = clk::iota(7, 8) | clk::filter(print) | clk::to_vector();
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "saw 7\n");
  EXPECT_EQ(result, std::vector{7});
}

TEST(ForEach, StoresThroughTuples) {
  const clk::buffer<int> x{1, 2, 3};
  std::vector<int> y{10, 20, 30};
  const auto both = clk::zip(x, clk::on_device(y));
  both | clk::for_each([](auto pair) { std::get<1>(pair) += std::get<0>(pair); });
  EXPECT_EQ(y, (std::vector{11, 22, 33}));

  const auto is_odd = [](const std::tuple<int, int>& pair) { return std::get<0>(pair) % 2 != 0; };
  both | clk::filter(is_odd) | clk::for_each([](int& a, int& b) { std::swap(a, b); });
  EXPECT_EQ(x.to_vector(), (std::vector{11, 2, 33}));
  EXPECT_EQ(y, (std::vector{1, 22, 3}));

  both | clk::enumerate() |
      clk::for_each([](std::size_t i, auto pair) { pair = std::tuple(i, 7); });
  EXPECT_EQ(x.to_vector(), (std::vector{0, 1, 2}));
  EXPECT_EQ(y, (std::vector{7, 7, 7}));
}

TEST(ForEach, StoresToTheElementsThatAFilterWithEffectsKept) {
  const clk::buffer<int> x{3, 0, 1, 2};
  const counted count{clk::buffer<int>(4)};
  x | clk::filter(is_counted_odd{count}) | clk::enumerate() |
      clk::for_each([](std::size_t i, int& value) { value = 10 + static_cast<int>(i); });
  EXPECT_EQ(x.to_vector(), (std::vector{10, 0, 11, 2}));
  EXPECT_EQ(count.calls.to_vector(), std::vector(4, 1));
}

struct mesh {
  std::array<clk::buffer<double>, 64> other_fields;
  clk::buffer<double> heat{1, 2, 3, 4};

  [[nodiscard]] double at(int i) const { return heat[i]; }
};

[[gnu::noinline]] void for_neighbours(int i, const auto& visit) {
  for (int j = 0; j <= i; ++j) visit(j);
}

TEST(Captures, CrossOnlyAsFarAsTheyAreUsed) {
  const mesh m;
  const auto is_hot = [&](int i) {
    double total = 0;
    for_neighbours(i, [&](int j) { total += m.at(j); });
    return total > 4;
  };
  EXPECT_EQ(clk::iota(4) | clk::find_first(is_hot), 2);
  EXPECT_EQ(clk::iota(4) | clk::max([&](int a, int b) { return m.at(a) < m.at(b); }), 3);
}

}  // namespace
