// A program without exceptions builds, and an error ends it with the message.
// RUN: %{run-gcc} -fno-exceptions -fno-rtti
// RUN: not --crash %t fail 2>&1 | grep 'clk::round_up needs'
// RUN: %clang %flags -fno-exceptions -fsyntax-only %s
#include <clk/clk.hpp>

int main(int count, char**) {
  const clk::buffer<int> numbers(clk::round_up(3, 2 - count));
  clk::parallel_for(3, [=](int i) { numbers.slice(i, 1)[0] = clk::rng(1, i).uniform_int(2, 2); });
  return (numbers | clk::sum()) == 6 ? 0 : 1;
}
