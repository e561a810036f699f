#include "indexing.hpp"

namespace bench {
namespace {

using floats = clk::buffer<float>;

void triad(float scale, const floats& a, const floats& b, const floats& out) {
  clk::parallel_for(out.size(), [=](std::size_t i) { out[i] = a[i] + scale * b[i]; }).wait();
}

void stencil(int rows, int columns, const floats& in, const floats& out) {
  clk::parallel_for({rows - 2, columns - 2}, [=](int y, int x) {
    const int at = (y + 1) * columns + x + 1;
    out[at] = 0.2f * (in[at] + in[at - 1] + in[at + 1] + in[at - columns] + in[at + columns]);
  }).wait();
}

void gather(const clk::buffer<std::uint32_t>& indexes, const floats& in, const floats& out) {
  clk::parallel_for(out.size(), [=](std::size_t i) { out[i] = in[indexes[i]]; }).wait();
}

}  // namespace

const indexing_kernels VARIANT{triad, stencil, gather};

}  // namespace bench
