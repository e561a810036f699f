// Every index is visited exactly once, whatever the size and the index type.
// RUN: %{run-gcc} -O1
// RUN: env CLK_DEVICE=host %t
#include <cstdint>

#include "expect.hpp"

namespace {

void visits_once(std::size_t count) {
  clk::buffer<int> visits(count + 1);
  clk::parallel_for(count, [=](std::size_t i) { ++visits[i]; });
  for (std::size_t i = 0; i <= count; ++i) expect(visits[i] == (i < count ? 1 : 0));
}

void visits_grid_once(int depth, int rows, int columns) {
  clk::buffer<int> visits(depth * rows * columns);
  clk::parallel_for({depth, rows, columns},
                    [=](char d, short r, long c) { ++visits[(d * rows + r) * columns + c]; });
  clk::parallel_for({depth * rows, columns}, [=](unsigned r, int c) { ++visits[r * columns + c]; });
  for (const int count : visits) expect(count == 2);
}

/// Counts the visits to a sample of indexes, which includes both ends and those around 2^32.
void beyond_32_bits() {
  constexpr std::uint64_t count = (1ULL << 32) + 1'048'583;
  constexpr std::uint64_t stride = 1 << 20;
  clk::buffer<unsigned> visits(3 * (count / stride + 2));
  clk::parallel_for(count, [=](std::uint64_t i) {
    if ((i + 1) % stride < 3) clk::atomic_ref(visits[(i + 1) / stride * 3 + (i + 1) % stride]) += 1;
    if (i >= count - 1) clk::atomic_ref(visits[0]) += 1;
  });
  for (std::size_t slot = 0; slot < visits.size(); ++slot)
    expect(visits[slot] == (slot / 3 * stride <= count ? 1U : 0U));
}

}  // namespace

int main() {
  for (const std::size_t count : {0, 1, 2, 251, 65537, 1'000'003}) visits_once(count);
  visits_grid_once(1, 1, 1);
  visits_grid_once(3, 0, 5);
  visits_grid_once(7, 131, 257);
  beyond_32_bits();
  return failures;
}
