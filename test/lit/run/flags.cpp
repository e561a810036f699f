// What the host compiler's flags define is defined in kernels too.
// RUN: %{run-gcc} -O2 -fwrapv -fno-strict-aliasing -funsigned-char -fno-elide-constructors
// RUN: %{run-gcc} -O2 -DBY_PRAGMA
#ifdef BY_PRAGMA
#pragma GCC optimize("wrapv", "no-strict-aliasing")
#endif
#include <limits>

#include "expect.hpp"

struct Counted {
  int copies = 0;
  Counted() = default;
  Counted(const Counted& other) : copies(other.copies + 1) {}
};

Counted named_result() {
  const Counted result;
  return result;
}

/// Assembly without instructions only hides values from the optimiser.
int hidden(int value) {
  int copy = -1;
  int other[2] = {-1, -1};
  int position = 0;
  asm("" : "=r"(copy), [second] "=r"(other[position++]) : "0"(value), "[second]"(value * 2));
  asm volatile("" : "+r"(copy) : "r"(position++) : "memory");
  return copy + 10 * other[0] + 100 * position;
}

int main() {
  expect_as_on_host(3, [](int seed) { return hidden(seed) + 1000 * named_result().copies; });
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
