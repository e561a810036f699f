// Every index is visited exactly once, whatever the size and the index type.
// RUN: %{run-gcc} -O1
// RUN: env CLK_DEVICE=host %t
// RUN: env CLK_EMULATE_GPU=1 %t small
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

/// A GPU gives several of these long rows to each work-item.
void visits_rows_once(int rows) {
  constexpr int length = 9;
  std::vector<int> row_starts(rows + 1);
  for (int row = 0; row <= rows; ++row) row_starts[row] = row * length;
  const clk::buffer<int> starts(row_starts), ones(std::vector<int>(row_starts.back(), 1)),
      sums(rows);
  clk::parallel_for(rows, [=](int row) {
    int sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; ++k) sum += ones[k];
    sums[row] += sum;
  });
  for (const int sum : sums) expect(sum == length);
}

/// Launches narrow such a counter to 32 bits, which its uses must not notice.
void counts_in_64_bits() {
  const std::vector<int> seven(7);
  expect_as_on_host(2, [&](unsigned i) {
    std::size_t hash = i;
    for (std::size_t k = 0; k < seven.size(); ++k) {
      hash +=
          k * 0x7fffffff + (k << 40) + (k - 3) / 5 + (static_cast<unsigned>(k) - 3) / 5 + -k % 7;
    }
    return hash;
  });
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

int main(int argc, char**) {
  for (const std::size_t count : {0, 1, 2, 251, 65537, 1'000'003}) visits_once(count);
  visits_grid_once(1, 1, 1);
  visits_grid_once(3, 0, 5);
  visits_grid_once(7, 131, 257);
  for (const int rows : {5, 300'007}) visits_rows_once(rows);
  counts_in_64_bits();
  if (argc == 1) beyond_32_bits();
  return failures;
}
