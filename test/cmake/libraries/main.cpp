#include <iostream>

#include "kernels.hpp"

int main() {
  const clk::buffer<int> values(three());
  clk::launch<triples>(3, values);
  std::cout << squares(3) << '\n' << values << '\n' << cubes(3) << '\n';
  clk::parallel_for(3, [=](int i) { values[i] = 7 + i; });
  std::cout << values << '\n';
}
