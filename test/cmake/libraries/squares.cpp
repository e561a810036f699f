#include "kernels.hpp"

clk::buffer<int> squares(int count) {
  clk::buffer<int> values(count);
  clk::parallel_for(count, [=](int i) { values[i] = i * i; });
  return values;
}
