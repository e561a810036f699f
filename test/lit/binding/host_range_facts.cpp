// What a stub says about host ranges. Too much would lose writes, and too little would cost a GPU
// a snapshot or the memory between two spans.
// RUN: %clkc %s --compiler %gcc -o "%t.cpp" -- %flags
// RUN: grep '^ *out[.]' "%t.cpp" | FileCheck %s --implicit-check-not=update --implicit-check-not=relate
#include <clk/clk.hpp>
#include <numeric>

struct sample {
  double time;
  short level;
};

// CHECK: out.unit(0, 4);
// CHECK-NEXT: out.update(0);
CLK_KERNEL void always(int i, std::span<float> x) { x[i] = 2 * x[i] + 1; }

// CHECK: out.unit(0, 8);
CLK_KERNEL void guarded(std::size_t i, std::span<double> x) {
  if (x[i] < 0) return;
  x[i] += 1;
}

// CHECK: out.unit(0, 1);
CLK_KERNEL void moved(std::size_t i, std::span<char> x) {
  i *= 2;
  x[i] += 1;
}

// CHECK: out.unit(0, 2);
CLK_KERNEL void member(std::size_t i, std::span<sample> x) { x[i].level += 1; }

// CHECK: out.relate(0, 1);
CLK_KERNEL void measured(std::size_t i, std::span<const int> a, std::span<const int> b,
                         const clk::buffer<long>& out) {
  out[i] = b.data() - a.data();
}

CLK_KERNEL void apart(std::size_t i, std::span<const int> a, std::span<const int> b,
                      const clk::buffer<long>& out) {
  out[i] = (a.end() - a.begin()) + std::accumulate(b.begin(), b.end(), 0);
}

// The forms of these kernels for a `clk::range` come last, and do not start at element 0.
// CHECK: out.unit(0, 2);
// CHECK: out.relate(0, 1);
