// Dense and sparse matrix products.
#include <numeric>

#include "jobs.hpp"

namespace bench {
namespace {

constexpr int tile = 16;

void multiply(int side, const clk::buffer<float>& a, const clk::buffer<float>& b,
              const clk::buffer<float>& c) {
  clk::parallel_for(clk::groups({side, side}, {tile, tile}), [=](clk::item<2> it) {
    CLK_LOCAL float a_tile[tile][tile];
    CLK_LOCAL float b_tile[tile][tile];
    const auto row = static_cast<int>(it.global_id(0)), column = static_cast<int>(it.global_id(1));
    const auto y = static_cast<int>(it.local_id(0)), x = static_cast<int>(it.local_id(1));
    float sum = 0;
    for (int first = 0; first < side; first += tile) {
      a_tile[y][x] = a[row * side + first + x];
      b_tile[y][x] = b[(first + y) * side + column];
      it.barrier();
      for (int k = 0; k < tile; ++k) sum += a_tile[y][k] * b_tile[k][x];
      it.barrier();
    }
    c[row * side + column] = sum;
  }).wait();
}

}  // namespace

void transpose(const arena& here) {
  const std::size_t n = here.count;
  const int columns = here.side(1), rows = static_cast<int>(n / columns);
  const std::vector<float> in = random_floats(n, 1);
  race<float> contest(
      tabulate(n, [&](std::size_t at) { return in[at % rows * columns + at / rows]; }));

  const clk::buffer<float> clk_in(in), out(n);
  contest.add("clk", out, [&] {
    clk::parallel_for({rows, columns}, [=](int y, int x) {
      out[x * rows + y] = clk_in[y * columns + x];
    }).wait();
  });

  const opencl::array<float> cl_in(in), cl_out(n);
  const opencl::kernel by_hand("transpose", {n / rows, n / columns}, {16, 16});
  contest.add("OpenCL C", cl_out, [&] { by_hand(rows, columns, cl_in, cl_out); });
  contest.hold(here.board, "transpose", 8 * n);
}

void matmul(const arena& here) {
  const int side = here.side(here.is_gpu ? 8 : 64);
  const std::size_t length = side, n = length * length;
  const std::vector<float> a = random_floats(n, 1), b = random_floats(n, 2);
  std::vector<float> expected(n);
#pragma omp parallel for
  for (int row = 0; row < side; ++row) {
    for (int k = 0; k < side; ++k) {
      for (int x = 0; x < side; ++x)
        expected[row * side + x] += a[row * side + k] * b[k * side + x];
    }
  }
  race<float> contest(expected, 1e-4);

  const clk::buffer<float> clk_a(a), clk_b(b), out(n);
  contest.add("clk", out, [&] { multiply(side, clk_a, clk_b, out); });

  const opencl::array<float> cl_a(a), cl_b(b), cl_out(n);
  const opencl::kernel by_hand("matmul", {length, length}, {tile, tile});
  contest.add("OpenCL C", cl_out, [&] { by_hand(side, cl_a, cl_b, cl_out); })
      .at_most(1, here.is_gpu);
  contest.hold(here.board, "tiled matmul, " + std::to_string(side) + "²");
}

/// Compressed rows of 16 entries on average, in random columns.
void sparse_matvec(const arena& here) {
  const std::size_t rows = here.count / 16;
  std::vector<std::uint32_t> row_starts = random_below(33, rows + 1, 1);
  std::exclusive_scan(row_starts.begin(), row_starts.end(), row_starts.begin(), 0U);
  const std::size_t entries = row_starts.back();
  const std::vector<std::uint32_t> entry_columns = random_below(rows, entries, 2);
  const std::vector<float> entry_values = random_floats(entries, 3), input = random_floats(rows, 4);
  const auto expected_at = [&](std::size_t row) {
    float sum = 0;
    for (auto k = row_starts[row]; k < row_starts[row + 1]; ++k)
      sum += entry_values[k] * input[entry_columns[k]];
    return sum;
  };
  race<float> contest(tabulate(rows, expected_at), 1e-5);

  const clk::buffer<std::uint32_t> starts(row_starts), columns(entry_columns);
  const clk::buffer<float> values(entry_values), x(input), y(rows);
  contest.add("clk", y, [&] {
    clk::parallel_for(rows, [=](std::size_t row) {
      float sum = 0;
      for (auto k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * x[columns[k]];
      y[row] = sum;
    }).wait();
  });

  const opencl::array<std::uint32_t> cl_starts(row_starts), cl_columns(entry_columns);
  const opencl::array<float> cl_values(entry_values), cl_x(input), cl_y(rows);
  const opencl::kernel by_hand("sparse_matvec", {rows});
  contest
      .add("OpenCL C", cl_y,
           [&] { by_hand(static_cast<int>(rows), cl_starts, cl_columns, cl_values, cl_x, cl_y); })
      .at_most(1, here.is_gpu);
  contest.hold(here.board, "sparse matrix-vector", 8 * entries + 12 * rows);
}

}  // namespace bench
