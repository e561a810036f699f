// Groups over ranges: global ids start where the ranges do, also in code that other kernels share.
// RUN: %{run-gcc} -O1 | FileCheck %s
// RUN: CLK_DEVICE=host %t | FileCheck %s
// RUN: not %clkc %s -- %flags -DRACE 2>&1 | FileCheck %s --check-prefix=RACE
#include "expect.hpp"

int id_of(const clk::item<2>& it, int dimension) {
  return static_cast<int>(it.global_id(dimension));
}

CLK_KERNEL void mark(clk::item<1> it, clk::buffer<int> out) {
  out[it.global_id()] = 1 + static_cast<int>(it.local_id());
}

int main() {
  const clk::view grid(clk::buffer<int>(8), 2, 4);
  const auto fill = [=](clk::item<2> it) {
    int digits = 0;
    for (int d = 0; d < it.rank; ++d) digits = 10 * digits + id_of(it, d);
    grid(it.local_id(0), it.group_id(1) * 2 + it.local_id(1)) = digits + 100 * it.reduce(1);
  };
  clk::parallel_for(clk::groups({clk::range(-1, 1), clk::range(3, 7)}, {2, 2}), fill);
  expect_values(grid, {393, 394, 395, 396, 403, 404, 405, 406});
  clk::parallel_for(clk::groups({2, 4}, {2, 2}), fill);
  expect_values(grid, {400, 401, 402, 403, 410, 411, 412, 413});
  clk::queue().parallel_for(clk::groups({clk::range(5, 7), 4}, {2, 2}), fill);
  expect_values(grid, {450, 451, 452, 453, 460, 461, 462, 463});

  const clk::buffer<int> marks(7);
  clk::launch<mark>(clk::groups(clk::round_up(clk::range(2, 5), 2), 2), marks);
  expect_values(marks, {0, 0, 1, 2, 1, 2, 0});
  // CHECK: index 7 is out of range for size 7 (work-item 7 of mark)
  print_error([&] { clk::launch<mark>(clk::groups(clk::range(4, 8), 2), marks); });
  // CHECK: the size 3 is no multiple of the group size 2
  print_error([&] { clk::launch<mark>(clk::groups(clk::range(4, 7), 2), marks); });

  // Only the start keeps these items from reading what others write.
  clk::parallel_for(clk::groups(clk::range(4, 6), 2),
                    [=](clk::item<1> it) { marks[it.global_id()] = marks[it.local_id()]; });
#ifdef RACE
  // RACE: placed_groups.cpp:[[@LINE+2]]:{{.*}} race
  clk::parallel_for(clk::groups(clk::range(1, 3), 2),
                    [=](clk::item<1> it) { marks[it.global_id()] = marks[it.local_id()]; });
#endif
  return failures != 0;
}
