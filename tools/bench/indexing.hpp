// Kernels that are built twice: as usual, and with UNCHECKED.
#pragma once

#include <clk/clk.hpp>
#include <cstdint>

namespace bench {

struct indexing_kernels {
  using floats = clk::buffer<float>;

  void (*triad)(float scale, const floats& a, const floats& b, const floats& out);
  void (*stencil)(int rows, int columns, const floats& in, const floats& out);
  void (*gather)(const clk::buffer<std::uint32_t>& indexes, const floats& in, const floats& out);
};

extern const indexing_kernels checked, unchecked;

}  // namespace bench
