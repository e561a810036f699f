// `_Float16` has the host's results, bit for bit. Compilers differ in where they round.
// RUN: %{run-gcc} -Wno-pedantic -O1
// RUN: %clkc %s --compiler clang++-22 -o %t.cpp -- %flags -DNO_QUERIES
// RUN: clang++-22 %flags -DNO_QUERIES %t.cpp %link -o %t && %t
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "expect.hpp"

#if defined(__clang__) || __GNUC__ >= 13
#define TENTH 0.1f16
#else
#define TENTH half(0.1)
#endif

namespace {

using half = _Float16;

half from_bits(unsigned bits) { return std::bit_cast<half>(static_cast<std::uint16_t>(bits)); }

/// All NaNs count as one.
unsigned bits_of(half x) { return x != x ? 0x7e00 : std::bit_cast<std::uint16_t>(x); }
unsigned bits_of(float x) { return x != x ? 0x7fc00000 : std::bit_cast<unsigned>(x); }

/// Halfway between each number and the next, and just to either side.
std::array<unsigned, 8> conversions(unsigned bits) {
  const half x = from_bits(bits);
  const double next =
      (bits & 0x7fff) == 0x7bff ? std::copysign(65536.0, double(x)) : double(from_bits(bits + 1));
  const double tie = (double(x) + next) / 2;
  return {bits_of(float(x)),
          bits_of(half(tie)),
          bits_of(half(tie * (1 + 0x1p-50))),
          bits_of(half(tie * (1 - 0x1p-50))),
          bits_of(half(float(tie) * (1 + 0x1p-22F))),
          bits_of(half(std::bit_cast<float>(bits * 2654435761U))),
          bits_of(half(int(bits) * 3 - 90000)),
          (x ? 1 : 0) + (std::isfinite(float(x)) ? 2U * int(x) : 0)};
}

constexpr half steps[] = {half(0.1), half(-2.5), half(6e-8)};

std::array<unsigned, 21> operations(unsigned seed) {
  const half a = from_bits(seed * 40503), b = from_bits(seed * 2654435761U >> 9);
  const half c = from_bits(0x3000 + seed * 7919 % 0x2000), product = a * b;
  const int count = seed % 5000;
  half sum = c, scaled = c, counter = a;
  sum += a * b;
  scaled *= count;
  counter++;
  float wide = 1;
  wide += a * c;
  int whole = count;
  whole += c;
  const float kept = a * c;
  return {bits_of(half(a + b)),
          bits_of(half(a / b)),
          bits_of(half(-a)),
          bits_of(half(a * b + c)),
          bits_of(half(-(a - c) / c)),
          bits_of(half(half(a * c) - b)),
          bits_of(half(c * count)),
          bits_of(half(c * TENTH)),
          bits_of(half((seed % 2 ? a * c : b) * c)),
          bits_of(half(c * steps[seed % 3])),
          bits_of(half(c * 0.3)),
          bits_of(sum),
          bits_of(scaled),
          bits_of(counter),
          bits_of(wide),
          bits_of(kept),
          bits_of(std::max(a, b)),
          unsigned(whole),
          unsigned(a * b == product),
          unsigned(c * half(1000) < count),
          unsigned((a < b) + 2 * (a >= b) + 4 * (a == -a) + 8 * !a)};
}

struct weight {
  char tag;
  half value;
};

}  // namespace

int main() {
  expect_as_on_host(65536, [](unsigned i) { return conversions(i); });
  expect_as_on_host(65536, [](unsigned i) { return operations(i); });

  const half scale = half(-1.5);
  half offset = half(0.25);
  const std::vector<weight> weights = {{'a', half(2)}, {'b', half(-1)}, {'c', half(3)}};
  clk::buffer<half> out(3);
  clk::parallel_for(3, [=, &weights](int i) { out[i] = weights[i].value * scale + offset; });
  expect_values(out.read(), {-2.75, 1.75, -4.25});
#ifndef NO_QUERIES
  expect((out | clk::sum()) == half(-5.25));
  expect((out | clk::min()) == half(-4.25));
  expect((out | clk::max()) == half(1.75));
  clk::sort(out);
  expect_values(out.read(), {-4.25, -2.75, 1.75});

  // A sum rounds once, and NaNs are treated as those of `float` are.
  expect((clk::buffer<half>(std::vector(40000, half(1.25))) | clk::sum()) == half(50000));
  clk::buffer<half> gaps(std::vector{from_bits(0xfe00), half(2), half(-3), half(0.5)});
  expect((gaps | clk::min()) == half(-3) && (gaps | clk::max()) == half(2));
  clk::sort(gaps);
  expect_values(gaps.read().first(3), {-3, 0.5, 2});
#endif
  return failures;
}
