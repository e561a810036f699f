// Views, ranges and launches of up to six indexes do the same on a device and on the host.
// RUN: %{run-gcc} -O1 | FileCheck %s
// RUN: CLK_DEVICE=host %t | FileCheck %s
#include <array>
#include <cstdint>
#include <numeric>
#include <utility>
#include <valarray>

#include "expect.hpp"

namespace {

CLK_KERNEL void label(short row, int column, clk::view<int, 2> out, int scale) {
  out(row + 2, column) = row * scale + column;
}

void stencil() {
  const int rows = 5;
  const std::size_t columns = 4;
  std::vector<int> start(rows * columns);
  std::iota(start.begin(), start.end(), 0);
  clk::view grid(start, rows, columns), next(clk::buffer<int>(30, -1), rows, columns);
  expect(grid.size() == 20 && next.extent(0) == 5 && next.extent(1) == 4 && grid(2, 3) == 11);
  for (int step = 0; step < 2; ++step) {
    clk::parallel_for({clk::range(1, rows - 1), columns},
                      [&](int r, int c) { next(r, c) = grid(r - 1, c) + grid(r + 1, c); });
    std::swap(grid, next);
  }
  expect_values(next,
                {-1, -1, -1, -1, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, -1, -1, -1, -1});
  expect_values(start,
                {0, 1, 2, 3, 15, 17, 19, 21, 32, 36, 40, 44, 15, 17, 19, 21, 16, 17, 18, 19});
}

/// A CPU runs this in lockstep.
void product() {
  std::vector<float> numbers(40 * 40);
  std::iota(numbers.begin(), numbers.end(), 0.F);
  const clk::view in(numbers, 40, 40), out(clk::buffer<float>(40 * 40), 40, 40);
  clk::parallel_for({clk::range(1, 3), clk::range(-35, 3)}, [=](int y, int x) {
    float sum = 0;
    for (std::size_t k = 0; k < in.extent(0); ++k) sum += in(y, 0) * in(k, x + 36);
    out(y, x + 36) = sum;
  });
  for (int x = 0; x < 40; ++x) expect(out(2, x) == (x == 0 || x == 39 ? 0 : 80 * (31200 + 40 * x)));
}

void six_indexes() {
  std::valarray<long> values(2 * 3 * 4 * 1 * 5 * 2);
  const clk::view all(values, 2, 3, 4, 1, 5, 2);
  const auto code = [](int a, long b, unsigned c, short d, std::size_t e, int f) {
    return a + 10 * (b + 10 * (c + 10 * (d + 10 * (static_cast<long>(e) + 10 * f))));
  };
  clk::queue().parallel_for({2, clk::range(-4, -1), 4, 1, 5, clk::range(7, 9)},
                            [=](int a, long b, unsigned c, short d, std::size_t e, auto f) {
                              all(a, b + 4, c, d, e, f - 7) = code(a, b, c, d, e, f);
                            });
  for (int i = 0; i < 240; ++i)
    expect(values[i] == code(i / 120, i / 40 % 3 - 4, i / 10 % 4, 0, i / 2 % 5, i % 2 + 7));
}

void other_launches() {
  const clk::buffer<int> cells(256);
  const clk::view grid(cells, 2, 3);
  clk::launch<label>({clk::range(-2, 0), 3}, grid, 10);
  expect_values(grid, {-20, -19, -18, -10, -9, -8});

  std::uint64_t done = 0;
  const clk::view line(cells, 256);
  clk::parallel_for(clk::range(-128, 128), [=](std::int8_t i) { line[i + 128] = i; },
                    {.progress = [&](std::uint64_t count, std::uint64_t) { done = count; }});
  expect(done == 256 && line(0) == -128 && line(255) == 127);

  // A kernel makes views of its own, and chooses between those that it has.
  const clk::view<const int, 2> square(cells, 16, 16), known = grid;
  std::array<int, 4> sums{};
  clk::parallel_for({2, 2}, [&](int r, int c) {
    int own[6] = {1, 2, 3, 4, 5, 6};
    const auto& chosen = r == 0 ? square : known;
    clk::view(sums, 2, 2)(r, c) =
        clk::view(own, 3, 2)(r + 1, c) + chosen(1, 0) + static_cast<int>(chosen.extent(c));
  });
  expect_values(sums, {-93, -92, -118, -116});
}

void errors() {
  const clk::buffer<int> cells(12);
  const clk::view grid(cells, 3, 4);
  const auto visit = [=](int r, int c) {
    // CHECK: views.cpp:[[@LINE+3]]: index 4 is out of range for size 4 (work-item {0, 4} of
    // CHECK: views.cpp:[[@LINE+2]]: index -1 is out of range for size 3 (work-item {-1, 2} of
    // CHECK: views.cpp:[[@LINE+1]]: index 4 is out of range for size 4{{$}}
    grid(r, c) = 1;
  };
  print_error([&] { clk::parallel_for({1, 5}, visit); });
  print_error([&] { clk::parallel_for({clk::range(-1, 1), clk::range(2, 3)}, visit); });
  print_error([&] { visit(0, 4); });
  expect(cells[4] == 0);

  // An item that runs on to its group's barrier stores nothing at a bad index.
  // CHECK: views.cpp:[[@LINE+4]]: index 4 is out of range for size 4
  const clk::view untouched(clk::buffer<int>(12), 3, 4);
  print_error([&] {
    clk::parallel_for(clk::groups(2, 2), [=](clk::item<1> it) {
      untouched(it.local_id(), 1 + 3 * it.local_id()) = 7;
      it.barrier();
    });
  });
  expect(untouched(1, 0) == 0 && untouched(2, 0) == 0);

  // CHECK: index 2 is out of range for size 2
  print_error([&] { return grid.extent(2); });
  // CHECK: a view of 4 x 4 needs more than the 12 elements
  print_error([&] { return clk::view(cells, 4, 4); });
  // CHECK: a view of 4294967296 x 4294967296 needs more
  print_error([&] { return clk::view(cells, 1L << 32, 1L << 32); });
  // CHECK: the size -1 is negative
  print_error([&] { return clk::view(cells, 0, -1); });
  // CHECK: the range from 3 to 2 ends before it starts
  print_error([&] { return clk::range(3, 2); });
  // CHECK: the end of a range does not fit
  print_error([&] { return clk::range(0, SIZE_MAX); });
  // CHECK: views.cpp:[[@LINE+1]]: the range from -1 to 1 does not fit the kernel's index type
  print_error([&] { clk::parallel_for({clk::range(-1, 1), 1, 1, 1}, [](unsigned, auto...) {}); });
  // CHECK: the range from 32767 to 32769 does not fit the kernel's index type, which holds -32768 to
  print_error([&] { clk::launch<label>({clk::range(32767, 32769), 1}, grid, 0); });
  // CHECK: the size 4294967296 x 4294967296 x 1 x 1 is too large to launch
  const auto nothing = [](auto...) {};
  print_error([&] { clk::parallel_for({1L << 32, 1L << 32, 1, 1}, nothing); });
  // CHECK: no error
  print_error([&] { clk::parallel_for({1L << 32, 1L << 32, clk::range(5, 5), 1}, nothing); });

  // CHECK: 'grid' and 'same' overlap, so work-items race: (1, 1) writes an element that (2, 1) reads
  const clk::view same(cells, 3, 4);
  print_error([&] {
    clk::parallel_for({clk::range(1, 3), clk::range(1, 2)},
                      [=](int r, int c) { grid(r, c) = same(r - 1, c); });
  });
}

}  // namespace

int main() {
  stencil();
  product();
  six_indexes();
  other_launches();
  errors();
  return failures != 0;
}
