// A division by a number that the whole launch shares is exact, although CPUs multiply instead.
// RUN: %{run-gcc} -O1
// RUN: %clkc %s --emit-cl - -- %flags | FileCheck %s
#include <cstdint>
#include <limits>
#include <random>
#include <span>

#include "expect.hpp"

int wrapped(int x, int size) { return (x + size) % size; }

// CHECK-LABEL: static int wrapped(
// CHECK-NEXT: return clk_mod(x + size, size);
// CHECK-LABEL: static void mixed_item(
// CHECK: out[i] = clk_div_index(i, width) + i / in[i] + in[i] / width + i / 3 +
CLK_KERNEL void mixed(std::size_t i, std::span<const std::size_t> in, std::size_t width,
                      std::span<std::size_t> out) {
  out[i] = i / width + i / in[i] + in[i] / width + i / 3 +
           wrapped(static_cast<int>(i), static_cast<int>(width));
}

namespace {

/// The hardest are multiples of the divisor and their neighbours, at both ends of the type.
template <class T>
std::vector<T> dividends_for(T divisor, std::mt19937& random) {
  using limits = std::numeric_limits<T>;
  std::vector<T> dividends{limits::max(), limits::min() + 1, 0};
  while (dividends.size() < 300) {
    const std::int64_t any = dividends.size() < 9 ? dividends[dividends.size() / 6] : T(random());
    for (const int off : {-1, 0, 1}) {
      const auto near = static_cast<T>(any / divisor * divisor + off);
      dividends.push_back(divisor == T(-1) && near == limits::min() ? 0 : near);
    }
  }
  return dividends;
}

template <class T>
void check_type() {
  std::mt19937 random(1);
  std::vector<T> divisors{1, 2, 3, 49, T(-1), T(-7), T(1U << 31), std::numeric_limits<T>::max()};
  while (divisors.size() < 400) divisors.push_back(T(T(random()) >> random() % 32 | 1));
  for (const T divisor : divisors) {
    const std::vector<T> in = dividends_for(divisor, random);
    std::vector<T> quotients(in.size()), remainders(in.size());
    clk::parallel_for(in.size(), [&](std::size_t i) {
      quotients[i] = in[i] / divisor;
      remainders[i] = in[i] % divisor;
    });
    for (std::size_t i = 0; i < in.size(); ++i)
      expect(quotients[i] == in[i] / divisor && remainders[i] == in[i] % divisor);
  }
}

void check_indexes() {
  const auto digits = [](std::size_t i, std::size_t base) {
    return i % base + 1000 * (i / base % base) + 1'000'000 * (i / base / base);
  };
  for (const std::size_t base : {1UL, 49UL, 641UL, 1UL << 32, (1UL << 32) + 7, SIZE_MAX}) {
    std::vector<std::size_t> found(100'000);
    clk::parallel_for(found.size(), [&](std::size_t i) { found[i] = digits(i, base); });
    for (std::size_t i = 0; i < found.size(); ++i) expect(found[i] == digits(i, base));
  }
}

}  // namespace

int main() {
  check_type<std::int32_t>();
  check_type<std::uint32_t>();
  check_indexes();
  return failures;
}
