// Kernels whose items each run a loop of their own. This file is compiled without contraction, on
// which the Mandelbrot set's counts depend.
#include <algorithm>

#include "jobs.hpp"

namespace bench {
namespace {

int steps_to_escape(int y, int x, int side) {
  const float c_re = 3.0f * static_cast<float>(x) / static_cast<float>(side) - 2;
  const float c_im = 2.0f * static_cast<float>(y) / static_cast<float>(side) - 1;
  float re = 0, im = 0;
  int steps = 0;
  for (; steps < 256 && re * re + im * im < 4; ++steps) {
    const float next_re = re * re - im * im + c_re;
    im = 2 * re * im + c_im;
    re = next_re;
  }
  return steps;
}

template <class Floats>
float blurred(const Floats& image, int y, int x, int side, int radius) {
  if (y < radius || x < radius || y + radius >= side || x + radius >= side) return 0;
  float sum = 0;
  for (int dy = -radius; dy <= radius; ++dy) {
    for (int dx = -radius; dx <= radius; ++dx) sum += image[(y + dy) * side + x + dx];
  }
  return sum;
}

template <class Floats>
float row_product(const Floats& matrix, const Floats& vector, int row, int columns) {
  float sum = 0;
  for (int k = 0; k < columns; ++k) sum += matrix[row * columns + k] * vector[k];
  return sum;
}

}  // namespace

void mandelbrot(const arena& here) {
  const int side = here.side(here.is_gpu ? 2 : 16);
  const std::size_t length = side, n = length * length;
  race<int> contest(tabulate(n, [&](std::size_t at) {
    return steps_to_escape(static_cast<int>(at / length), static_cast<int>(at % length), side);
  }));

  const clk::buffer<int> out(n);
  contest.add("clk", out, [&] {
    clk::parallel_for({side, side}, [=](int y, int x) {
      out[y * side + x] = steps_to_escape(y, x, side);
    }).wait();
  });

  const opencl::array<int> cl_out(n);
  const opencl::kernel by_hand("mandelbrot", {length, length}, {16, 16});
  contest.add("OpenCL C", cl_out, [&] { by_hand(side, cl_out); });
  contest.hold(here.board, "Mandelbrot set, " + std::to_string(side) + "² pixels");
}

void blur(const arena& here) {
  const int side = here.side(here.is_gpu ? 2 : 4);
  int radius = 4;  // not a constant to either kernel
  const std::size_t length = side, n = length * length;
  const std::vector<float> image = random_floats(n, 1);
  race<float> contest(tabulate(n,
                               [&](std::size_t at) {
                                 return blurred(image, static_cast<int>(at / length),
                                                static_cast<int>(at % length), side, radius);
                               }),
                      1e-5);

  const clk::buffer<float> in(image), out(n);
  contest.add("clk", out, [&] {
    clk::parallel_for({side, side}, [=](int y, int x) {
      out[y * side + x] = blurred(in, y, x, side, radius);
    }).wait();
  });

  const opencl::array<float> cl_in(image), cl_out(n);
  const opencl::kernel by_hand("blur", {length, length}, {16, 16});
  contest.add("OpenCL C", cl_out, [&] { by_hand(side, radius, cl_in, cl_out); });
  contest.hold(here.board, "9 x 9 blur, " + std::to_string(side) + "² pixels");
}

void dense_matvec(const arena& here) {
  const int columns = here.side(64), rows = static_cast<int>(here.count / columns);
  const std::vector<float> matrix = random_floats(here.count, 1), input = random_floats(columns, 2);
  race<float> contest(tabulate(rows,
                               [&](std::size_t row) {
                                 return row_product(matrix, input, static_cast<int>(row), columns);
                               }),
                      1e-4);

  const clk::buffer<float> a(matrix), x(input), y(rows);
  contest.add("clk", y, [&] {
    clk::parallel_for(rows, [=](int row) { y[row] = row_product(a, x, row, columns); }).wait();
  });

  const opencl::array<float> cl_a(matrix), cl_x(input), cl_y(rows);
  const opencl::kernel by_hand("dense_matvec", {y.size()});
  contest.add("OpenCL C", cl_y, [&] { by_hand(rows, columns, cl_a, cl_x, cl_y); });
  contest.hold(here.board, "dense matrix-vector", 4 * here.count);
}

void binary_search(const arena& here) {
  const std::size_t n = here.count / 16;
  std::vector<float> sorted = random_floats(1 << 16, 1);
  std::ranges::sort(sorted);
  const std::vector<float> wanted = random_floats(n, 2);
  race<int> contest(tabulate(n, [&](std::size_t i) {
    return static_cast<int>(std::ranges::lower_bound(sorted, wanted[i]) - sorted.begin());
  }));

  const clk::buffer<float> table(sorted), keys(wanted);
  const clk::buffer<int> out(n);
  contest.add("clk", out, [&] {
    clk::parallel_for(n, [=](std::size_t i) {
      int low = 0, high = static_cast<int>(table.size());
      while (low < high) {
        const int middle = low + (high - low) / 2;
        if (table[middle] < keys[i]) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      out[i] = low;
    }).wait();
  });

  const opencl::array<float> cl_table(sorted), cl_keys(wanted);
  const opencl::array<int> cl_out(n);
  const opencl::kernel by_hand("binary_search", {n});
  contest.add("OpenCL C", cl_out, [&] {
    by_hand(static_cast<int>(n), static_cast<int>(sorted.size()), cl_table, cl_keys, cl_out);
  });
  contest.hold(here.board, "binary search");
}

}  // namespace bench
