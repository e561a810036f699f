// The language and the library of C++23 and C++26.
// RUN: %{run-gcc} -std=c++26
#include <algorithm>
#include <array>
#include <bit>
#include <expected>
#include <inplace_vector>
#include <mdspan>
#include <memory>
#include <ranges>
#include <tuple>
#include <utility>

#include "expect.hpp"

namespace {

/// `get` changes what the test of the whole sees.
struct ticket {
  unsigned left;

  explicit operator bool() const { return left != 0; }
  template <std::size_t>
  unsigned get() {
    return std::exchange(left, 0);
  }
};

}  // namespace

template <>
struct std::tuple_size<ticket> : std::integral_constant<std::size_t, 1> {};
template <>
struct std::tuple_element<0, ticket> : std::type_identity<unsigned> {};

namespace {

using six = std::array<unsigned, 6>;

six numbers(unsigned i) { return {i, i * 7 % 11, 3, i ^ 5, i / 3, 9}; }

struct wiped {
  six values;

  ~wiped() { values.fill(0); }
  [[nodiscard]] const six& get() const { return values; }
};

struct table {
  static unsigned operator[](unsigned row, unsigned column) { return row * 10 + column; }
};

constexpr unsigned at_run_time(unsigned i) {
  if consteval {
    return 0;
  }
  return i;
}

std::expected<unsigned, int> halved(unsigned i) {
  if (i % 2 != 0) return std::unexpected(1);
  return i / 2;
}

unsigned language(unsigned i) {
  [[assume(i < 64)]];
  unsigned hash = at_run_time(auto(i)) + table{}[i, 2];
  for (const unsigned each : wiped{numbers(i)}.get()) hash = hash * 3 + each;
  return hash;
}

unsigned packs(unsigned i) {
  const auto pick = [](auto... each) { return ++each...[1] + 2 * each...[0]; };
  const auto spread = [&](auto whole) {
    auto [first, ... rest] = whole;
    return first + pick(rest...);
  };
  return spread(std::tuple(3U, i, i * i)) + 7 * spread(numbers(i));
}

unsigned conditions(unsigned i) {
  unsigned hash = 0;
  if (auto [left] = ticket{i % 3}) hash = left + 1;
  for (unsigned k = i % 5; auto [left] = ticket{k}; --k) hash = hash * 3 + left;
  return hash;
}

unsigned views(unsigned i) {
  const six values = numbers(i);
  unsigned hash = 0;
  for (const auto [a, b] : values | std::views::pairwise) hash = hash * 3 + a - b;
  for (const auto [k, a] : std::views::enumerate(values)) hash = hash * 3 + k * a;
  for (const auto part : values | std::views::chunk(4))
    hash = std::ranges::fold_left(part, hash * 3, std::plus{});
  return hash;
}

unsigned containers(unsigned i) {
  std::inplace_vector<unsigned, 8> kept;
  for (const unsigned each : numbers(i)) {
    if (each % 2 != 0) kept.push_back(each);
  }
  kept.erase(kept.begin());
  six values = numbers(i);
  const std::mdspan grid(values.data(), 2, 3);
  return kept.back() + 9 * kept.size() + std::submdspan(grid, i % 2, std::full_extent)[1];
}

unsigned utilities(unsigned i) {
  alignas(unsigned) auto bytes = std::bit_cast<std::array<std::byte, 4>>(std::byteswap(i));
  return *std::start_lifetime_as<unsigned>(bytes.data()) + halved(i).and_then(halved).value_or(99);
}

}  // namespace

int main() {
  expect_as_on_host(64, [](unsigned i) {
    return std::array{language(i), packs(i), conditions(i), views(i), containers(i), utilities(i)};
  });
  return failures != 0 ? 1 : 0;
}
