// The ends that give one value, and histogram.
#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "inputs.hpp"

namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

TEST(Sum, AddsSmallIntegersIn64Bits) {
  for (const std::size_t size : sizes_for<std::int64_t>()) {
    const auto values = random_integers<std::int8_t>(size);
    const auto scale = [](std::int8_t v) { return v * 16'000'000; };
    ASSERT_EQ(clk::on_device(values) | clk::transform(scale) | clk::sum(),
              std::transform_reduce(values.begin(), values.end(), std::int64_t{0},
                                    std::plus<std::int64_t>{}, scale))
        << size;
  }
}

TEST(Sum, OfFloatsIsExactWhereEveryOrderIs) {
  for (const std::size_t size : sizes_for<float>()) {
    const auto values = generate(size, [](std::uint64_t bits) { return float(bits % 9) - 4; });
    const float expected = std::accumulate(values.begin(), values.end(), 0.F);
    const clk::buffer<float> x(values);
    ASSERT_EQ(x | clk::sum(), expected) << size;
    ASSERT_EQ(x | clk::reduce(2, std::plus{}), 2 + expected) << size;
  }
}

TEST(Sum, KeepsInfinityAndNaN) {
  const clk::buffer<float> x(5000, 1.F);
  x[4000] = infinity;
  EXPECT_EQ(x | clk::sum(), infinity);
  x[7] = -infinity;
  EXPECT_TRUE(std::isnan(x | clk::sum()));
}

TEST(Reduce, KeepsTheSignOfZero) {
  for (const std::size_t size : sizes_for<float>()) {
    const clk::buffer<float> zeroes(size, -0.F);
    EXPECT_TRUE(std::signbit(zeroes | clk::reduce(-0.F))) << size;
    EXPECT_TRUE(std::signbit(zeroes | clk::reduce(-0.0))) << size;
    EXPECT_FALSE(std::signbit(zeroes | clk::reduce(0.F))) << size;
    EXPECT_FALSE(std::signbit(zeroes | clk::sum())) << size;
  }
  EXPECT_FALSE(std::signbit(clk::buffer{1.F, -1.F} | clk::reduce(-0.F)));
}

/// As a matrix may be, it is one by default.
struct starts_at_one {
  int value = 1;

  starts_at_one operator+(starts_at_one other) const { return {value + other.value}; }
  starts_at_one operator-(starts_at_one other) const { return {value - other.value}; }
};

struct names_its_zero {
  int value = 99;

  static names_its_zero Zero() { return {0}; }  // NOLINT(readability-identifier-naming): as Eigen's
  names_its_zero operator+(names_its_zero other) const { return {value + other.value}; }
};

TEST(Sum, OfNothingIsZeroWhateverTheDefaultConstructorGives) {
  EXPECT_EQ((clk::buffer<starts_at_one>() | clk::sum()).value, 0);
  EXPECT_EQ((clk::buffer<names_its_zero>() | clk::sum()).value, 0);
}

TEST(LongQuery, FloatSumIsAccurateAndRepeats) {
  constexpr std::size_t size = 1 << 25;
  const clk::buffer<float> x(size, 0.1F);
  EXPECT_NEAR((x | clk::sum()) / (size * double{0.1F}), 1, 1e-6);

  std::uint32_t bits = 1;
  double exact = 0;
  for (float& value : x) {
    bits = bits * 1664525 + 1013904223;
    exact += value = static_cast<float>(bits) * 0x1p-32F;
  }
  const float sum = x | clk::sum();
  EXPECT_NEAR(sum / exact, 1, 1e-6);
  for (int run = 0; run < 3; ++run) EXPECT_EQ(x | clk::sum(), sum);
}

TEST(HugeQuery, CountsBeyond32Bits) {
  constexpr std::uint64_t size = (std::uint64_t{1} << 32) + 1000;
  EXPECT_EQ(
      clk::iota(size) | clk::filter([](std::uint64_t i) { return i != size - 5; }) | clk::count(),
      size - 1);
}

TEST(HugeQuery, SumsBeyond32Bits) {
  constexpr std::uint64_t size = (std::uint64_t{1} << 32) + 1000;
  EXPECT_EQ(clk::iota(size) | clk::sum(), size / 2 * (size - 1));
}

TEST(Reduce, KeepsOrderAfterAFilter) {
  const auto keep = [](const affine<>& f) { return f.shift() % 3 != 0; };
  for (const std::size_t size : sizes_for<affine<>>()) {
    const auto maps = random_maps(size);
    const auto expected = kept(maps, keep);
    const affine<> init(3, 5);
    ASSERT_EQ(clk::on_device(maps) | clk::filter(keep) | clk::reduce(init, compose{}),
              std::accumulate(expected.begin(), expected.end(), init, compose{}))
        << size;
  }
}

TEST(Reduce, TakesElementsTooLargeForATile) {
  const auto maps = random_maps<601>(200);
  EXPECT_EQ(clk::on_device(maps) | clk::reduce(maps[0], compose{}),
            std::accumulate(maps.begin(), maps.end(), maps[0], compose{}));
}

TEST(Extremes, GiveTheEarliestOfEquals) {
  using entry = std::tuple<std::size_t, int>;
  const auto by_value = [](const entry& a, const entry& b) {
    return std::get<1>(a) < std::get<1>(b);
  };
  for (const std::size_t size : sizes_for<entry>()) {
    const auto values = generate(size, [](std::uint64_t bits) { return int(bits % 300); });
    std::optional<entry> expected;
    if (const auto at = std::ranges::max_element(values); at != values.end()) {
      expected.emplace(at - values.begin(), *at);
    }
    ASSERT_EQ(clk::on_device(values) | clk::enumerate() | clk::max(by_value), expected) << size;
  }
}

TEST(Extremes, PassOverNaN) {
  const clk::buffer<float> x(5000, not_a_number);
  EXPECT_TRUE(std::isnan((x | clk::min()).value()));
  x[4500] = infinity;
  EXPECT_EQ(x | clk::min(), infinity);
  x[70] = 0.F;
  x[4000] = -0.F;
  EXPECT_EQ(std::bit_cast<std::uint32_t>((x | clk::min()).value()), 0);
}

TEST(Search, FindsTheEarliestMatch) {
  for (const std::size_t size : sizes_around(4096)) {
    const auto values = generate(size, [](std::uint64_t bits) { return unsigned(bits % 100'000); });
    for (const unsigned limit : {0U, 2U, 50'000U}) {
      const auto is_small = [=](unsigned v) { return v < limit; };
      const auto at = std::ranges::find_if(values, is_small);
      ASSERT_EQ(clk::on_device(values) | clk::find_first(is_small),
                at == values.end() ? std::nullopt : std::optional(*at))
          << size;
    }
  }
}

TEST(Search, StopsEarly) {
  const auto numbers = clk::iota(std::uint64_t{1} << 44);
  const auto is_late = [](std::uint64_t i) { return i >= 12'345; };
  EXPECT_EQ(numbers | clk::find_first(is_late), 12'345);
  EXPECT_TRUE(numbers | clk::any_of(is_late));
  EXPECT_FALSE(numbers | clk::all_of(is_late));
  EXPECT_FALSE(clk::iota(std::uint64_t{12'345}) | clk::any_of(is_late));
  EXPECT_TRUE(clk::iota(12'345, std::uint64_t{13'000}) | clk::all_of(is_late));
  EXPECT_TRUE(clk::iota(std::uint64_t{0}) | clk::all_of(is_late));
}

TEST(HugeQuery, FindsBeyond32Bits) {
  constexpr std::uint64_t wanted = (std::uint64_t{1} << 32) + 7;
  EXPECT_EQ(clk::iota(wanted + 100) | clk::find_first([](std::uint64_t i) { return i >= wanted; }),
            wanted);
}

TEST(Histogram, CountsInFewBinsAndInMany) {
  for (const int bins : {1, 256, 300'000}) {
    for (const std::size_t size : sizes_for<int>()) {
      const auto values = generate(size, [&](std::uint64_t bits) { return int(bits % bins); });
      std::vector<std::uint64_t> expected(bins);
      for (const int value : values) ++expected[value];
      ASSERT_TRUE(same(clk::buffer<int>(values) | clk::histogram(bins), expected)) << size;
    }
  }
}

TEST(Histogram, CountsBytes) {
  const auto values = generate(9001, [](std::uint64_t bits) { return std::uint8_t(bits); });
  const clk::buffer<std::uint8_t> bytes(values);
  std::vector<std::uint64_t> expected(256);
  for (const std::uint8_t value : std::span(values).subspan(1)) ++expected[value];
  EXPECT_TRUE(same(bytes.slice(1, 9000) | clk::histogram(256), expected));
  EXPECT_THROW((void)(bytes | clk::histogram(255)).to_vector(), clk::error);
}

TEST(HugeQuery, CountsBeyond32BitsInOneBin) {
  const std::uint64_t size = (std::uint64_t{1} << 32) + 5;
  const auto counts =
      clk::iota(size) | clk::transform([](std::uint64_t) { return 0; }) | clk::histogram(1);
  EXPECT_EQ(counts[0], size);
}

TEST(Histogram, RefusesOtherValues) {
  for (const int bad : {-1, 4}) {
    const auto count = [&] { return (clk::buffer{0, bad, 3} | clk::histogram(4)).to_vector(); };
    EXPECT_THAT(count, ThrowsMessage<clk::error>(HasSubstr("outside [0, bins)")));
  }
  EXPECT_THROW(clk::histogram(0), clk::error);
}

}  // namespace
