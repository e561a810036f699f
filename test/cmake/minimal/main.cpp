#include <clk/clk.hpp>
#include <iostream>

int main() {
  const clk::buffer<int> values{1, 2, 3};
  clk::parallel_for(values.size(), [=](std::size_t i) { values[i] *= 2; });
  std::cout << values << '\n';
}
