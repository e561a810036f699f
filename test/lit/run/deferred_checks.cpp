// A kernel whose indexes come from memory still gets its schedule. A bad index is reported as it
// would be without one, and ends the item's stores.
// RUN: %clkc %s --remarks -o %t.cpp -- %flags 2>&1 | FileCheck %s
// RUN: g++ %flags %t.cpp %link -o %t && export CLK_BUILD=wait && %t
// RUN: for name in tiles rows fours; do CLK_EMULATE_GPU=1 CLK_SCHEDULE=$name %t $name || exit; done
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "expect.hpp"

namespace {

constexpr int bad_row = 41;

/// Only one item uses `index`, and it stores `wanted` to `result`.
template <class Index, class Launch>
void expect_checked(Index& index, Index bad, int& result, int wanted, const std::string& message,
                    Launch launch) {
  launch();
  expect(result == wanted);
  const Index good = std::exchange(index, bad);
  result = -1;
  std::string error;
  try {
    launch();
  } catch (const clk::error& failure) {
    error = failure.what();
  }
  std::puts(error.c_str());
  expect(error.find(message) != std::string::npos);
  expect(result == -1);
  index = good;
}

}  // namespace

int main(int argc, char** argv) {
  const auto runs = [&](const char* name) { return argc == 1 || argv[1] == std::string(name); };
  const int n = argc < 9 ? 70 : 0;
  const std::vector<int> ones(static_cast<std::size_t>(n) * n, 1);
  const std::vector<int> palette = {3, 5, 7};
  std::vector<int> rows(n, 2);
  std::vector<std::uint8_t> codes(ones.size(), 1);
  std::vector<int> out(ones.size());

  // CHECK-DAG: GPUs run this loop for a tile
  // CHECK-DAG: CPUs run this loop for a tile
  const auto product = [&] {
    clk::parallel_for({n, n}, [&](int i, int j) {
      int sum = 0;
      for (short k = 0; k < static_cast<short>(n); ++k)
        sum += ones[rows[i] * 2 + k * n] * ones[j + k];
      out[i * n + j] = sum;
    });
  };
  if (runs("tiles")) {
    // Only the last iteration is out of range.
    expect_checked(rows[bad_row], n / 2, out[bad_row * n], n,
                   "index 4900 is out of range for size 4900 (work-item {41, ", product);
    expect_checked(rows[bad_row], -1, out[bad_row * n], n, "index -2 is out of range", product);
  }

  // CHECK-DAG: GPUs share each item's row
  const auto row_sums = [&] {
    clk::parallel_for(n, [&](int i) {
      int sum = 0;
      for (int k = 0; k < n; ++k) sum += palette[codes[i * n + k]];
      out[i] = sum;
    });
  };
  const std::string beyond_palette = "index 3 is out of range for size 3 (work-item 41 ";
  if (runs("rows"))
    expect_checked<std::uint8_t>(codes[bad_row * n + 9], 3, out[bad_row], 5 * n, beyond_palette,
                                 row_sums);

  // CHECK-DAG: CPUs run it in contiguous chunks, in a form that suits their vectors
  const auto blend = [&] {
    clk::parallel_for(n * n - 3, [&](int i) {
      out[i] = palette[codes[i]] * (ones[i] + 2 * ones[i + 1] + 3 * ones[i + 2] + 4 * ones[i + 3]);
    });
  };
  if (runs("fours"))
    expect_checked<std::uint8_t>(codes[bad_row], 3, out[bad_row], 50, beyond_palette, blend);
  return failures != 0 ? 1 : 0;
}
