// Seeded inputs that the query tests share.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <clk/clk.hpp>
#include <cstdint>
#include <random>
#include <vector>

/// 0, 1, and the sizes around a chunk, a block and a tile, then one that gives parts several tiles.
/// Oclgrind interprets kernels, so it gets a short list; its one compute unit needs fewer tiles.
inline std::vector<std::size_t> sizes_around(std::size_t tile) {
  if (clk::current_device().platform() == "Oclgrind") return {1, tile + 1};
  return {0,   1,   2,        63,   64,       65,           511,
          512, 513, tile - 1, tile, tile + 1, 2 * tile + 1, 100 * tile + 17};
}

template <class T>
std::vector<std::size_t> sizes_for() {
  return sizes_around(clk::detail::tile_of<T>::size);
}

/// `size` results of `make(random bits)`, the same on every run.
template <class Make>
auto generate(std::size_t size, Make make) {
  std::mt19937_64 bits(size);
  std::vector<decltype(make(bits()))> result;
  result.reserve(size);
  for (std::size_t i = 0; i < size; ++i) result.push_back(make(bits()));
  return result;
}

template <class T>
std::vector<T> random_integers(std::size_t size) {
  return generate(size, [](std::uint64_t bits) { return static_cast<T>(bits); });
}

/// The map x -> scale * x + shift. Composing is associative but does not commute. It has no default
/// constructor, and its size is odd.
template <std::size_t Size = 3>
struct affine {
  affine(std::uint64_t scale_bits, std::uint64_t shift_bits) {
    bytes.front() = static_cast<std::uint8_t>(scale_bits | 1);
    bytes.back() = static_cast<std::uint8_t>(shift_bits);
  }
  [[nodiscard]] unsigned scale() const { return bytes.front(); }
  [[nodiscard]] unsigned shift() const { return bytes.back(); }
  bool operator==(const affine&) const = default;

  std::array<std::uint8_t, Size> bytes{};
};

struct compose {
  template <std::size_t Size>
  affine<Size> operator()(const affine<Size>& f, const affine<Size>& g) const {
    return {f.scale() * g.scale(), f.shift() * g.scale() + g.shift()};
  }
};

template <std::size_t Size = 3>
std::vector<affine<Size>> random_maps(std::size_t size) {
  return generate(size, [](std::uint64_t bits) { return affine<Size>(bits, bits >> 8); });
}

template <class T, class Predicate>
std::vector<T> kept(std::vector<T> values, Predicate keep) {
  std::erase_if(values, [&](const T& value) { return !keep(value); });
  return values;
}

/// Names the first difference, where EXPECT_EQ would print the start of both.
template <class Actual, class T>
testing::AssertionResult same(const Actual& actual, const std::vector<T>& expected) {
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << actual.size() << " elements, not " << expected.size();
  }
  const auto [got, wanted] = std::mismatch(actual.begin(), actual.end(), expected.begin());
  if (wanted == expected.end()) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "element " << wanted - expected.begin() << " of " << expected.size() << " is "
         << testing::PrintToString(*got) << ", not " << testing::PrintToString(*wanted);
}
