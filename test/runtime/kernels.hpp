// The kernels that the runtime's tests share.
#pragma once

#include <clk/clk.hpp>
#include <cstddef>
#include <cstdint>
#include <span>

CLK_KERNEL void add(std::size_t i, int amount, std::span<int> values);
CLK_KERNEL void accumulate(std::size_t i, std::span<const int> from, std::span<int> to);
CLK_KERNEL void set_all(std::size_t i, int value, std::span<int> values);
CLK_KERNEL void copy_all(std::size_t i, std::span<const int> from, std::span<int> to);
CLK_KERNEL void count_wide(std::size_t i, std::span<std::uint64_t> total);
CLK_KERNEL void mark_groups(clk::item<1> it, std::span<int> marks);
/// An odd value stays odd.
CLK_KERNEL void spin_while_odd(std::size_t i, std::span<int> values);
CLK_KERNEL void gather(std::size_t i, std::span<const int> indexes,
                       const clk::buffer<const int>& from, std::span<int> to);
CLK_KERNEL void scale(std::size_t i, float factor, std::span<float> values);
CLK_KERNEL void scale_doubles(std::size_t i, double factor, std::span<double> values);

/// Applies `scrambled` in place; it takes as long as the caller likes.
CLK_KERNEL void scramble(std::size_t i, int rounds, std::span<int> values);

inline int scrambled(int value, int rounds) {
  auto state = static_cast<std::uint32_t>(value);
  for (int round = 0; round < rounds; ++round) state = (state ^ (state >> 13)) * 1664525U + 1U;
  return static_cast<int>(state);
}

/// These add each element's own position, plus one, to it.
CLK_KERNEL void visit_2d(int row, int column, int columns, std::span<int> values);
CLK_KERNEL void visit_3d(std::size_t plane, std::size_t row, std::size_t column, std::size_t rows,
                         std::size_t columns, std::span<int> values);

/// Counts visits to the first few indexes of each million, since there is no room to count them
/// all.
inline constexpr std::size_t sample_stride = 1 << 20;
inline constexpr std::size_t sample_width = 8;
CLK_KERNEL void sample_visits(std::size_t i, std::span<int> visits);
