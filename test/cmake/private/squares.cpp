#include <clk/buffer.hpp>
#include <clk/launch.hpp>

int last_square(int count) {
  const clk::buffer<int> squares(count);
  clk::parallel_for(count, [=](int i) { squares[i] = i * i; });
  return squares[count - 1];
}
