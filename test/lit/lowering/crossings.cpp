// Which kernels go across the rows of their data, and so get narrow tiles.
// RUN: %clkc %s -o %t.cpp -- %flags && FileCheck %s < %t.cpp
#include <clk/clk.hpp>

int position(int row, int column, int pitch) { return row * pitch + column; }

void launch(clk::buffer<float> in, clk::buffer<float> out, int width, int channels) {
  // CHECK: .crosses_rows = true
  clk::parallel_for({9, 9}, [=](int y, int x) { out[y * width + x] = in[position(x, y, width)]; });

  // CHECK: .crosses_rows = true
  clk::parallel_for({9, 9}, [=](int y, int x) {
    for (int k = 0; k < width; ++k) out[y * width + x] += in[y * width + k] * in[x * width + k];
  });

  // CHECK-COUNT-3: .crosses_rows = false
  clk::parallel_for({9, 9}, [=](int y, int x) { out[(y * width + x) * channels] = in[3 * x]; });
  clk::parallel_for({9, 9}, [=](int y, int x) { out[y * width + x] = in[x * channels]; });
  clk::parallel_for({9, 9}, [=](int y, int x) {
    out[y * width + x] = in[static_cast<int>(in[y * width + x]) * width];
  });
}
