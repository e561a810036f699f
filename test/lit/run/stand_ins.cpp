// Library functions that ask for the heap, recurse or have no visible body, though they need not.
// RUN: %{run-gcc} -ffp-contract=off

// Kernels from one release of the library would draw other numbers than a host with another.
// RUN: %if oldest-gcc %{ not g++ %flags -E %t.cpp -o %t.ii 2>&1 | grep _GLIBCXX_RELEASE %}
#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cmath>
#include <complex>
#include <cstring>
#include <memory>
#include <random>
#include <string_view>
#include <utility>
#include <variant>

#include "expect.hpp"

namespace {

using Hash = std::uint64_t;
using namespace std::literals;

Hash stable_orders(unsigned seed) {
  std::array<unsigned, 70> numbers{};
  for (unsigned i = 0; i < numbers.size(); ++i)
    numbers[i] = (seed + 1) * (i + 3) * 2654435761U >> 9;
  const auto end = numbers.begin() + seed;
  const auto by_digit = [](unsigned a, unsigned b) { return a % 10 < b % 10; };
  const auto cut =
      std::stable_partition(numbers.begin(), end, [](unsigned x) { return x % 3 == 0; });
  Hash hash = cut - numbers.begin();
  for (const unsigned number : numbers) hash = hash * 31 + number;
  std::stable_sort(numbers.begin(), cut, by_digit);
  std::stable_sort(cut, end, by_digit);
  std::inplace_merge(numbers.begin(), cut, end, by_digit);
  for (const unsigned number : numbers) hash = hash * 31 + number;
  return hash;
}

/// The order of equal elements shows whether a sort is the library's own.
Hash range_orders(unsigned seed) {
  std::array<unsigned, 70> numbers{};
  std::minstd_rand engine(seed + 1);
  const auto digit = [](unsigned x) { return x % 10; };
  Hash hash = 0;
  const auto note_and_refill = [&] {
    for (unsigned& number : numbers) hash = hash * 31 + std::exchange(number, engine());
  };
  note_and_refill();
  std::sort(numbers.begin(), numbers.end(), [](unsigned a, unsigned b) { return a % 7 < b % 7; });
  note_and_refill();
  std::ranges::sort(numbers, {}, digit);
  note_and_refill();
  const auto rest = std::ranges::stable_partition(numbers, [](unsigned x) { return x < 3; }, digit);
  std::ranges::stable_sort(numbers.begin(), rest.begin(), std::greater(), digit);
  std::ranges::stable_sort(rest, std::greater(), digit);
  std::ranges::inplace_merge(numbers, rest.begin(), std::greater(), digit);
  note_and_refill();
  return hash;
}

Hash draws_and_bits(unsigned seed) {
  std::minstd_rand odd_range(seed + 1);
  std::ranlux24_base even_range(seed + 1);
  const auto small = static_cast<std::uint8_t>(seed * 4);
  return std::bit_cast<Hash>(std::generate_canonical<double, 53>(odd_range)) +
         std::bit_cast<unsigned>(std::generate_canonical<float, 24>(even_range)) +
         std::countl_zero(small) + 9 * std::countr_zero(small) +
         81 * std::popcount(Hash{seed} << 30) + std::bit_width(Hash{seed});
}

Hash bytes_and_text(unsigned seed) {
  alignas(16) char text[48] = " -12 and more";
  void* place = text + seed;
  std::size_t space = 20;
  const bool fits = std::align(16, 8, place, space) != nullptr;
  char* end = stpcpy(text + 20, "Tail");
  return std::hash<std::string_view>()({text, seed}) + std::hash<double>()(seed) + space + fits +
         std::atoi(text + seed % 4) + (strcasecmp(end - 4, "tAIL") == 0);
}

int swapped(unsigned seed) {
  using Either = std::variant<int, std::pair<char, float>>;
  Either first = static_cast<int>(seed);
  Either second = seed % 2 == 0 ? Either(7) : Either(std::pair('a', 2.0F));
  std::swap(first, second);
  return first.index() == 0 ? std::get<0>(second) : std::get_if<1>(&first)->first;
}

/// Each of these has a `long double` on the way.
Hash numbers(unsigned seed) {
  const float x = static_cast<float>(seed) - 3;
  const std::chrono::duration<float> time = 1.5s;
  return std::bit_cast<unsigned>(std::nexttoward(x, 1.0L)) +
         std::bit_cast<Hash>(std::nexttoward(0.5, x)) +
         std::lround(time.count() * (x * 2.0if).imag() + 100 * std::expint(x + 0.5));
}

}  // namespace

int main() {
  expect_as_on_host(71, [](unsigned seed) { return stable_orders(seed); });
  expect_as_on_host(20, [](unsigned seed) { return range_orders(seed) + draws_and_bits(seed); });
  expect_as_on_host(
      20, [](unsigned seed) { return bytes_and_text(seed) + swapped(seed) + numbers(seed % 8); });
  return failures;
}
