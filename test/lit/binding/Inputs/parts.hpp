#pragma once

#include <clk/clk.hpp>
#include <span>

#include "deep/makers.hpp"

int first_file();
int second_file();
int without_kernels();

CLK_KERNEL void fill_grid(int row, int column, int width, std::span<int> out);

template <class Function>
int apply(Function function) {
  clk::buffer<int> out(1);
  clk::parallel_for(1, [=](int i) { out[i] = function(i); });
  return out[0];
}
