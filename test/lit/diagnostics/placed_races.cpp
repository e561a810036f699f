// Races through views, in ranges and in reductions are told in the program's own indexes and names.
// RUN: not %clkc %s -o %t.cpp -- %flags 2>&1 | FileCheck %s --implicit-check-not="{{error|warning}}:"
#include <clk/clk.hpp>

void racy(clk::buffer<float> cells, int rows, int columns) {
  const clk::view grid(cells, rows, columns);
  // CHECK: :[[@LINE+2]]:{{.*}} error: data race: work-item ({{[56]}}, -3) writes an element of 'grid' that work-item ({{[56]}}, -3) reads
  clk::parallel_for({clk::range(5, rows), clk::range(-3, -2)},
                    [=](int r, int c) { grid(r, c + 3) = grid(r - 1, c + 3); });

  // CHECK: :[[@LINE+1]]:{{.*}} error: data race: {{.*}} of 'grid'
  clk::parallel_for({rows, rows}, [&](int r, int c) { grid(r, c) = grid(c, r); });

  // CHECK: :[[@LINE+2]]:{{.*}} error: data race: work-items (0, 0, 0, 0) and (1, 0, 0, 0) write
  clk::parallel_for({2, 1, rows, columns},
                    [=](int a, int, int r, int c) { grid(r, c) = static_cast<float>(a); });

  // CHECK: :[[@LINE+2]]:{{.*}} error: data race: {{.*}} of 'cells'
  clk::parallel_reduce(rows, 0.F, std::plus{}, [=](int i) {
    cells[i] = 0;
    return cells[i + 1];
  });
}

void mirror(clk::view<float, 1> line) {
  // CHECK: :[[@LINE+1]]:{{.*}} error: data race: {{.*}} of 'line'
  clk::parallel_for(line.extent(0), [=](int i) { line(i) = line(line.extent(0) - 1 - i); });
}

void sound(clk::view<float, 2> grid, clk::buffer<float> cells, int n, clk::range some) {
  clk::parallel_for(clk::range(n, 2 * n), [=](int i) { cells[i] = cells[i - n]; });
  clk::parallel_for(clk::range(8, 16), [=](int i) { cells[i] = cells[i - 8]; });
  clk::parallel_for(clk::range(1, n), [=](int i) { cells[i] += cells[0]; });
  clk::parallel_for({clk::range(1, n), n}, [=](int r, int c) { grid(r, c) -= grid(0, c); });
  clk::parallel_for({some, some}, [=](int r, int c) { grid(r, c) *= 2; });
  clk::parallel_for(n, [=](int r) { grid(r, 0) = grid(r, n); });
  const clk::view four(cells, n, 3, n, 2);
  clk::parallel_for({n, 3, n, 2}, [=](int a, int b, int c, int d) { ++four(a, b, c, d); });
  clk::parallel_reduce(clk::range(1, n), 0.F, std::plus{},
                       [=](int i) { return cells[i] = cells[0]; });
}
