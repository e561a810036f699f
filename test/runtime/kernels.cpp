#include "kernels.hpp"

CLK_KERNEL void add(std::size_t i, int amount, std::span<int> values) { values[i] += amount; }

CLK_KERNEL void accumulate(std::size_t i, std::span<const int> from, std::span<int> to) {
  to[i] += from[i];
  to[i] += from[i];  // sees the first store if the two overlap
}

CLK_KERNEL void set_all(std::size_t i, int value, std::span<int> values) { values[i] = value; }

CLK_KERNEL void copy_all(std::size_t i, std::span<const int> from, std::span<int> to) {
  to[i] = from[i];
}

CLK_KERNEL void count_wide(std::size_t i, std::span<std::uint64_t> total) {
  clk::atomic_ref(total[0]) += i;
}

CLK_KERNEL void mark_groups(clk::item<1> it, std::span<int> marks) {
  if (it.local_id() == 0) marks[it.group_id()] = 1;
}

CLK_KERNEL void spin_while_odd(std::size_t i, std::span<int> values) {
  while (clk::atomic_ref(values[i]).load() % 2 != 0) {
  }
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
