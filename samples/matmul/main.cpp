// Multiplies matrices of any size, a tile at a time through local memory.
#include <chrono>
#include <clk/clk.hpp>
#include <cmath>
#include <iostream>

constexpr int tile = 16;

struct matrix {
  int rows;
  int columns;
  clk::buffer<float> elements;

  float& operator()(int row, int column) const { return elements[row * columns + column]; }
  [[nodiscard]] bool has(int row, int column) const { return row < rows && column < columns; }
};

/// A group computes one tile of `c`. It loads each element of `a` and `b` once and uses it 16
/// times.
clk::event multiply(const matrix& a, const matrix& b, const matrix& c) {
  const clk::groups shape({clk::round_up(c.rows, tile), clk::round_up(c.columns, tile)},
                          {tile, tile});

  return clk::parallel_for(shape, [=](clk::item<2> it) {
    CLK_LOCAL float a_tile[tile][tile];
    CLK_LOCAL float b_tile[tile][tile];
    const auto row = static_cast<int>(it.global_id(0));
    const auto column = static_cast<int>(it.global_id(1));
    const auto y = static_cast<int>(it.local_id(0));
    const auto x = static_cast<int>(it.local_id(1));

    float sum = 0;
    for (int first = 0; first < a.columns; first += tile) {
      a_tile[y][x] = a.has(row, first + x) ? a(row, first + x) : 0;
      b_tile[y][x] = b.has(first + y, column) ? b(first + y, column) : 0;
      it.barrier();  // both tiles are complete
      for (int k = 0; k < tile; ++k) sum += a_tile[y][k] * b_tile[k][x];
      it.barrier();  // nobody still reads them
    }
    if (c.has(row, column)) c(row, column) = sum;
  });
}

int count_wrong_elements(const matrix& a, const matrix& b, const matrix& c) {
  int wrong = 0;
  for (int row = 0; row < c.rows; ++row) {
    for (int column = 0; column < c.columns; ++column) {
      float sum = 0;
      for (int k = 0; k < a.columns; ++k) sum += a(row, k) * b(k, column);
      if (!(std::abs(c(row, column) - sum) <= 1e-4F * sum)) ++wrong;
    }
  }
  return wrong;
}

int main() {
  const matrix a{300, 500, clk::random_uniform<float>(300 * 500, /*seed=*/1)};
  const matrix b{500, 200, clk::random_uniform<float>(500 * 200, /*seed=*/2)};
  const matrix c{300, 200, clk::buffer<float>(300 * 200)};

  const std::chrono::duration<double, std::milli> time = multiply(a, b, c).duration();

  const int wrong = count_wrong_elements(a, b, c);
  std::cout << "300x500 times 500x200 took " << time.count() << " ms on "
            << clk::current_device().name() << "; " << wrong
            << " elements differ from the host's\n";
  return wrong == 0 ? 0 : 1;
}
