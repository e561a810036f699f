#include <clk/clk.hpp>
#include <iostream>

#include "scale.hpp"

// rebuild.sh looks for the next line's number in the debug information.
void multiples() {
  const clk::buffer<int> values(3);
  clk::parallel_for(3, [=](int i) { values[i] = OFFSET + scale(i); });
  std::cout << values << '\n';
}
