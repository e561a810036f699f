// A std::mdspan is a host range, in each layout.
// RUN: %{run-gcc} -std=c++23 -O1 | FileCheck %s
// RUN: not grep "faults_when_proved = tru[e]" %t.cpp
// RUN: env CLK_DEVICE=host %t | FileCheck %s
// RUN: env CLK_EMULATE_GPU=1 %t | FileCheck %s
#include <array>
#include <mdspan>

#include "expect.hpp"

int main() {
  std::vector<int> cells(6), other(8);
  const std::mdspan rows(cells.data(), 2, 3);
  clk::parallel_for({2, 3}, [=](int r, int c) { rows[r, c] = 10 * r + c; });
  expect_values(cells, {0, 1, 2, 10, 11, 12});

  const std::mdspan<const int, std::extents<int, 3, 2>, std::layout_left> columns(cells.data());
  const std::mdspan strided(
      other.data(), std::layout_stride::mapping(std::dextents<int, 2>(2, 3), std::array{1, 3}));
  clk::parallel_for({2, 3}, [=](int r, int c) { strided[r, c] = columns[c, r] + rows.extent(0); });
  expect_values(other, {2, 12, 0, 3, 13, 0, 4, 14});
  // CHECK: mdspan.cpp:[[@LINE+1]]: index {{2|6}} is out of range
  print_error([&] { clk::parallel_for(3, [=](int r) { rows[r, 0] = 0; }); });
  // CHECK: 0 failures
  std::printf("%d failures\n", failures);
}
