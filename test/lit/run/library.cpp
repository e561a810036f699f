// Parts of the standard library, Eigen and others that recurse, use long double or pick SIMD.
// RUN: %{run-gcc} -ffp-contract=off -isystem /usr/include/eigen3
#define XXH_INLINE_ALL
#include <Random123/philox.h>
#include <xxhash.h>

#include <Eigen/Dense>
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <complex>
#include <numeric>
#include <random>
#include <ranges>
#include <variant>

#include "expect.hpp"

namespace {

using Hash = std::uint64_t;

/// Equal keys must end in the host's order too.
Hash sorted(unsigned seed) {
  std::array<std::pair<int, int>, 100> items;
  std::minstd_rand engine(seed);
  for (int i = 0; i < 100; ++i) items[i] = {engine() % 10, i};
  std::sort(items.begin(), items.end(),
            [](const auto& a, const auto& b) { return a.first < b.first; });
  int numbers[40];
  std::ranges::generate(numbers, [&] { return static_cast<int>(engine() % 1000); });
  std::nth_element(numbers, numbers + 20, numbers + 40);
  Hash hash = numbers[20];
  std::ranges::sort(numbers, std::greater<>());
  for (const auto& [key, position] : items) hash = hash * 31 + position + numbers[position % 40];
  return hash;
}

Hash distributions(unsigned seed) {
  std::mt19937 twister(seed);
  std::minstd_rand small(seed);
  std::mt19937_64 wide(seed);
  Hash hash = std::uniform_int_distribution<int>(-5, 1000)(twister);
  hash = hash * 31 + std::uniform_int_distribution<std::uint64_t>(0, 1ULL << 60)(small);
  hash = hash * 31 + std::uniform_int_distribution<long>(3, 99)(wide);
  hash = hash * 31 + std::bit_cast<Hash>(std::uniform_real_distribution<double>(1, 2)(small));
  hash = hash * 31 + std::bit_cast<unsigned>(std::uniform_real_distribution<float>()(twister));
  hash = hash * 31 + std::bernoulli_distribution(0.3)(wide);
  hash = hash * 31 + std::lround(100 * std::normal_distribution<double>()(twister));
  hash = hash * 31 + std::lround(100 * std::exponential_distribution<float>()(twister));
  int cards[] = {1, 2, 3, 4, 5};
  std::shuffle(cards, cards + 5, small);
  return hash * 31 + cards[0];
}

Hash hashes(unsigned seed) {
  unsigned char bytes[300];
  std::iota(bytes, bytes + 300, seed);
  const r123::Philox4x64::ctr_type counter = {{seed, 1, 2, 3}};
  return XXH3_64bits_withSeed(bytes, seed + 40, seed) ^ r123::Philox4x64()(counter, {{7, seed}})[2];
}

Hash variants(unsigned seed) {
  using Number = std::variant<int, std::array<float, 2>>;
  const Number first =
      seed % 2 == 0 ? Number(static_cast<int>(seed)) : Number(std::array{1.0F, 2.0F});
  const Number second = seed % 3 == 0 ? Number(5) : first;
  return std::visit([](const auto& a, const auto& b) { return sizeof a * 10 + sizeof b; }, first,
                    second) +
         (first == second);
}

/// The decompositions guard their use of the heap and of recursion with the matrix's size.
long solved(unsigned seed) {
  Eigen::Matrix3d matrix;
  matrix << 4, 1, 2, 1, 5, seed % 3, 2, seed % 3, 6;
  const Eigen::Vector3d right(1, 2, seed);
  return std::lround(1000 *
                     (matrix.llt().solve(right).sum() + matrix.partialPivLu().solve(right)(1)));
}

struct Body {
  Eigen::Vector4f position;
  char tag;
  Eigen::Matrix2d turn;
};

}  // namespace

int main() {
  expect_as_on_host(64, [](unsigned seed) { return sorted(seed); });
  expect_as_on_host(64, [](unsigned seed) { return distributions(seed); });
  expect_as_on_host(256, [](unsigned seed) { return hashes(seed); });
  expect_as_on_host(8, [](unsigned seed) { return variants(seed); });

  expect_as_on_host(8, [](unsigned seed) { return solved(seed); });

  // With Eigen's default flags these types are over-aligned.
  const clk::buffer<Body> bodies(2, Body{{1, 2, 3, 4}, 'a', Eigen::Matrix2d::Identity()});
  const Eigen::Matrix4f doubling = 2 * Eigen::Matrix4f::Identity();
  clk::parallel_for(2, [=](int i) {
    bodies[i].position = doubling * bodies[i].position;
    bodies[i].turn = (bodies[i].turn * (i + 2)).eval().inverse();
  });
  expect(bodies[1].position == Eigen::Vector4f(2, 4, 6, 8) && bodies[0].turn(1, 1) == 0.5 &&
         bodies[1].tag == 'a');
  return failures;
}
