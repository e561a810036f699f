#include <cmath>

#include "inputs.hpp"

namespace {

static_assert(std::uniform_random_bit_generator<clk::rng>);

// The vectors that D. E. Shaw Research publishes with Random123, in tests/kat_vectors.
TEST(Random, PhiloxGivesThePublishedAnswers) {
  using block = clk::detail::philox_block;
  const clk::buffer<block> counters{{0, 0, 0, 0},
                                    {0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff},
                                    {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}};
  const clk::buffer<std::uint64_t> keys{0, UINT64_MAX, 0x299f31d0'a4093822};
  const std::vector<block> expected{{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
                                    {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd},
                                    {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}};
  EXPECT_EQ(
      clk::zip(counters, keys) | clk::transform(clk::fn<clk::detail::philox>) | clk::to_vector(),
      expected);

  clk::rng random(0);
  EXPECT_EQ((block{random(), random(), random(), random()}), expected[0]);
}

struct draws {
  std::uint32_t bits;
  float narrow;
  double wide;
  int die;
  std::int64_t large;
  std::int64_t any;

  bool operator==(const draws&) const = default;
};

draws draw(int stream) {
  clk::rng random(42, stream);
  return {random(),
          random.uniform(),
          random.uniform<double>(),
          random.uniform_int(-2, 3),
          random.uniform_int(-5, 5'000'000'000),
          random.uniform_int(INT64_MIN, INT64_MAX)};
}

TEST(Random, DevicesDrawWhatTheHostDraws) {
  const auto drawn = clk::iota(3000) | clk::transform(clk::fn<draw>) | clk::to_vector();
  std::array<int, 6> faces{};
  for (int stream = 0; stream < 3000; ++stream) {
    ASSERT_EQ(drawn[stream], draw(stream));
    ASSERT_TRUE(drawn[stream].large >= -5 && drawn[stream].large <= 5'000'000'000);
    ++faces.at(drawn[stream].die + 2);
  }
  for (const int count : faces) EXPECT_NEAR(count, 500, 80);
}

TEST(Random, UniformIntNeedsOrderedBounds) {
  clk::rng random(1);
  EXPECT_EQ(random.uniform_int(7, 7), 7);
  EXPECT_THROW(random.uniform_int(1, 0), clk::error);
}

double moment(const clk::buffer<float>& values, int power) {
  double sum = 0;
  for (const float value : values) sum += std::pow(value, power);
  return sum / static_cast<double>(values.size());
}

TEST(Random, BuffersHaveTheRightMoments) {
  const auto uniform = clk::random_uniform<float>(10'000, 1);
  EXPECT_EQ(uniform[77], clk::rng(1, 77).uniform());
  EXPECT_GE(std::ranges::min(uniform), 0);
  EXPECT_LT(std::ranges::max(uniform), 1);
  EXPECT_NEAR(moment(uniform, 1), 1. / 2, 0.01);
  EXPECT_NEAR(moment(uniform, 2), 1. / 3, 0.01);

  const auto normal = clk::random_normal<float>(10'000, 2);
  EXPECT_NEAR(moment(normal, 1), 0, 0.04);
  EXPECT_NEAR(moment(normal, 2), 1, 0.06);
  EXPECT_NEAR(moment(normal, 4), 3, 0.4);
}

}  // namespace
