// Kernels that use the parts of the prelude that the tests in ../../run leave out.
#include <clk/clk.hpp>
#include <cmath>

CLK_KERNEL void keeps_null(int i, clk::buffer<int> out) {
  int own = 5;
  const int* seen[2] = {nullptr, nullptr};
  if (out[i] > 0) seen[0] = &own;
  out[i] = seen[1] == nullptr ? 111 : 222;
}

CLK_KERNEL void adds(int i, clk::buffer<float> floats, clk::buffer<double> doubles) {
  clk::atomic_ref(floats[0]) +=
      std::sin(static_cast<float>(i)) + std::fmod(static_cast<float>(i), 3.f);
  clk::atomic_ref(doubles[0]) += std::exp(i);
}

CLK_KERNEL void pulls(int i, clk::buffer<const float> x, clk::buffer<float> out) {
  float sum = 0;
  for (std::size_t k = 0; k < x.size(); ++k) sum += std::sqrt(x[k] - x[i]);
  out[i] = sum;
}

CLK_KERNEL void copies(int i, clk::buffer<const float> x, clk::buffer<float> out) { out[i] = x[i]; }

CLK_KERNEL void reverses(int i, clk::buffer<const float> x, clk::buffer<float> out) {
  for (int k = 0; k < 9; ++k) out[9 * i + k] = x[9 * i + 8 - k];
}

CLK_KERNEL void gathers(int i, clk::buffer<const int> from, clk::buffer<float> out) {
  int sum = 0;
  for (int k = 0; k < 40; ++k) sum += from[from[40 * i + k]];
  out[i] = static_cast<float>(sum);
}

std::size_t kept(const clk::buffer<float>& x) {
  return (x | clk::filter([](float v) { return v > 0; }) | clk::to_buffer()).size();
}

void sorted(const clk::buffer<unsigned>& keys) { clk::sort(keys); }

float scanned(const clk::buffer<float>& x) {
  return (x | clk::inclusive_scan() | clk::to_buffer())[0];
}
