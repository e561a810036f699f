// clkc never sees this file.
#include "parts.hpp"

int without_kernels() {
  clk::buffer<int> grid(4);
  clk::launch<fill_grid>({2, 2}, 2, grid);
  return make_adder(400)(0) + 1000 * grid[3];
}
