// What the host compiler's flags define is defined in kernels too.
// RUN: %{run-gcc} -O2 -fwrapv -fno-strict-aliasing -funsigned-char
#include <limits>

#include "expect.hpp"

int main() {
  expect_as_on_host(4, [](unsigned seed) {
    const int near_top = std::numeric_limits<int>::max() - static_cast<int>(seed);
    return (near_top + 2 > near_top ? 1000 : 0) + static_cast<char>(200 + seed);
  });

  const clk::buffer<float> numbers(1);
  const clk::buffer<int> places{0, 0};
  clk::parallel_for(1, [=](int) {
    int* bits = reinterpret_cast<int*>(numbers.data());
    numbers[places[0]] = 1;
    bits[places[1]] = 0x40000000;
    numbers[places[0]] += 1;
  });
  expect_values(numbers, {3});
  return failures;
}
