// Which ranges count as outputs, and which kernels can stream them.
// RUN: %clkc %s -o %t.cpp --emit-cl - -- %flags | FileCheck %s
// RUN: FileCheck %s --check-prefix=HOST --implicit-check-not="out{{.}}output" < %t.cpp
#include <clk/clk.hpp>

using floats = clk::buffer<float>;

// CHECK-LABEL: kernel void scale_
// CHECK: float out_stage[256]
// CHECK: clk_stream_global(out_home, out_stage,
// HOST: out{{.}}output(1,
void scale(floats in, floats out, int rows, int columns) {
  clk::parallel_for({rows, columns}, [=](int y, int x) {
    const int at = y * columns + x;
    out[at] = 2 * in[at];
  });
}

// CHECK-LABEL: kernel void smooth_
// CHECK-NOT: clk_stream_global
// HOST: out{{.}}output(1,
void smooth(floats in, floats out) {
  clk::parallel_for(out.size(), [=](std::size_t i) {
    out[i] = in[i] + in[i + 1] + in[i + 2] + in[i + 3] + in[i + 4] + in[i + 5] + in[i + 6];
  });
}

int position(int y, int x, int columns) { return y * columns + x; }

void set_cell(int y, int x, int columns, std::span<float> out) {
  if (x == y) {
    out[position(y, x, columns)] = 1;
    return;
  }
  out[position(y, x, columns)] = 0;
}

// CHECK-LABEL: kernel void through_helpers_
// HOST: out{{.}}output(
void through_helpers(floats out, int side) {
  clk::parallel_for({side, side}, [=](int y, int x) { set_cell(y, x, side, out); });
}

union number {
  char small;
  int large;
};

void no_outputs(floats out, clk::buffer<int> where, clk::buffer<number> numbers, int width) {
  clk::parallel_for(9, [=](int i) { out[i] += 1; });
  clk::parallel_for(9, [=](int i) { out[where[i]] = 1; });
  clk::parallel_for(9, [=](int i) { out[i * i] = 1; });
  clk::parallel_for(9, [=](int i) {
    set_cell(0, i, width, out);
    set_cell(1, i, width, out);
  });
  clk::parallel_for(9, [=](int i) { out[i + width / 2] = out[i + 9 + width] = 1; });
  clk::parallel_for(9, [=](int i) { out[static_cast<unsigned char>(i)] = 1; });
  clk::parallel_for(9, [=](int i) { numbers[i] = {.small = 1}; });
  clk::parallel_for(9, [=](int i) {
    i += where[i];
    out[i] = 1;
  });
  clk::parallel_for(9, [=](int i) {
    for (int k = 0; k < width; ++k) {
      if (where[k] == i) return;
    }
    out[i] = 1;
  });
  clk::parallel_for(9, [=](int i) {
    switch (where[i]) {
      case 1:
        out[i] = 1;
        break;
      case 2:
        out[i] = 4;
    }
  });
}
