// Views and ranges get the schedules and the proofs that indexes written by hand do.
// RUN: %clkc %s -o %t.cpp --emit-cl - -- %flags | FileCheck %s
// RUN: grep -v "^//" %t.cpp > %t.host
// RUN: FileCheck %s --check-prefix=OUTPUT < %t.host
// RUN: FileCheck %s --check-prefix=TRAIT --implicit-check-not="proved = true" < %t.host
#include <clk/clk.hpp>

using matrix = clk::view<float, 2>;

// CHECK-LABEL: kernel void smooth_
// CHECK: clk_stream_global(out_home,
// OUTPUT-COUNT-2: out.buffer(
// OUTPUT: out.prove(proof::all);
// OUTPUT: out.output(
// TRAIT: .crosses_rows = false
void smooth(const matrix& in, const matrix& out, int rows, int columns) {
  clk::parallel_for({clk::range(1, rows - 1), clk::range(1, columns - 1)},
                    [&](int y, int x) { out(y, x) = in(y - 1, x) + in(y, x + 1); });
}

// TRAIT: .crosses_rows = true
void transpose(matrix in, matrix out, clk::range rows, int columns) {
  clk::parallel_for({rows, columns}, [=](int y, int x) { out(y, x) = in(x, y); });
}

// CHECK: static void multiply_{{[0-9]+}}_in_lockstep(
// TRAIT: .crosses_rows = false
void multiply(matrix a, matrix b, matrix out, clk::range rows, clk::range columns) {
  clk::parallel_for({rows, columns}, [=](int y, int x) {
    float sum = 0;
    for (std::size_t k = 0; k < a.extent(1); ++k) sum += a(y, k) * b(k, x);
    out(y, x) = sum;
  });
}

// CHECK-LABEL: static void add_rows_
// CHECK: clk_load_floats(
void add_rows(matrix in, clk::view<float, 1> out, clk::range rows, int columns) {
  clk::parallel_for(rows, [=](int y) {
    float sum = 0;
    for (int x = 0; x < columns; ++x) sum += in(y, x);
    out(y) = sum;
  });
}

// A reduction finds its indexes without dividing.
// CHECK-LABEL: kernel void total_
// CHECK-NOT: {{ [/%] [a-z(]|clk_u?div|clk_u?mod}}
// CHECK: static CLK_UNPACKED state shuffle_up(
float total(clk::view<float, 3> in, int side) {
  return clk::parallel_reduce({side, side, side}, 0.F, std::plus{},
                              [=](int z, int y, int x) { return in(z, y, x); });
}
