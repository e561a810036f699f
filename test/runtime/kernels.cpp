#include "kernels.hpp"

CLK_KERNEL void add(std::size_t i, int amount, std::span<int> values) { values[i] += amount; }

CLK_KERNEL void accumulate(std::size_t i, std::span<const int> from, std::span<int> to) {
  to[i] += from[i];
  to[i] += from[i];  // sees the first store if the two overlap
}

CLK_KERNEL void gather(std::size_t i, std::span<const int> indexes,
                       const clk::buffer<const int>& from, std::span<int> to) {
  to[i] = from[indexes[i]];
}

CLK_KERNEL void scale(std::size_t i, float factor, std::span<float> values) {
  values[i] *= factor * 0.5f;
}

CLK_KERNEL void scale_doubles(std::size_t i, double factor, std::span<double> values) {
  values[i] *= factor;
}

CLK_KERNEL void scramble(std::size_t i, int rounds, std::span<int> values) {
  values[i] = scrambled(values[i], rounds);
}

CLK_KERNEL void visit_2d(int row, int column, int columns, std::span<int> values) {
  values[row * columns + column] += row * columns + column + 1;
}

CLK_KERNEL void visit_3d(std::size_t plane, std::size_t row, std::size_t column, std::size_t rows,
                         std::size_t columns, std::span<int> values) {
  const std::size_t position = (plane * rows + row) * columns + column;
  values[position] += static_cast<int>(position) + 1;
}

CLK_KERNEL void sample_visits(std::size_t i, std::span<int> visits) {
  if (i % sample_stride < sample_width)
    ++visits[i / sample_stride * sample_width + i % sample_stride];
}
