// The least that a program does with clk. build_cost.sh times its compilation.
#include <clk/clk.hpp>
#include <cstdio>
#include <vector>

int main() {
  const std::vector<float> ones(1000, 1);
  const clk::buffer<float> a(ones), b(ones), out(ones.size());
  clk::parallel_for(out.size(), [=](std::size_t i) { out[i] = a[i] + 2 * b[i]; });
  std::printf("%g\n", out[0]);
}
