// A named kernel takes ranges from a file that only declares it. In C++23 a view has `[i, j]`.
// RUN: %clkc %s --compiler %clang -o %t.kernel.cpp -- %flags -std=c++23 -DKERNEL
// RUN: %clang %strict %flags -std=c++23 -DKERNEL -c %t.kernel.cpp -o %t.o
// RUN: %clang %strict %flags -std=c++23 %s %t.o %link -o %t && %t && CLK_DEVICE=host %t
#include "expect.hpp"

CLK_KERNEL void fill(int row, int column, clk::view<int, 2> out);

#ifdef KERNEL
CLK_KERNEL void fill(int row, int column, clk::view<int, 2> out) {
  out[row + 1, column] = 10 * row + column;
}
#else
int main() {
  const clk::view grid(clk::buffer<int>(6), 2, 3);
  clk::launch<fill>({clk::range(-1, 1), clk::range(1, 3)}, grid);
  expect_values(grid, {0, -9, -8, 0, 1, 2});
  expect(grid[1, 2] == 2);
  return failures != 0;
}
#endif
