// Its twin has a struct of the same name, and a lambda at the same line and column.
#include "parts.hpp"

namespace {
struct Step {
  long amount = 2;
  int operator()(int) const { return static_cast<int>(amount) * 20; }
};
int own() {
  return apply([](int) { return 200; });
}
}  // namespace

int second_file() { return own() + apply(Step{}) + apply(make_adder(2)); }

CLK_KERNEL void fill_grid(int row, int column, int width, std::span<int> out) {
  out[row * width + column] = 10 * row + column;
}
