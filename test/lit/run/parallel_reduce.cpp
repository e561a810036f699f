// parallel_reduce runs its body once for each index and keeps their order, in each algorithm.
// RUN: %{run-gcc} -O1 | FileCheck %s
// RUN: CLK_ALGORITHMS=gpu %t | FileCheck %s
// RUN: CLK_DEVICE=host %t | FileCheck %s
#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>

#include "expect.hpp"

namespace {

/// Composing these is associative, and any other order gives another result.
struct affine {
  std::uint32_t scale;
  std::uint32_t offset;

  bool operator==(const affine&) const = default;
};

constexpr auto compose = [](affine a, affine b) {
  return affine{a.scale * b.scale, a.offset * b.scale + b.offset};
};

affine step_at(int a, int b, int c) {
  return {static_cast<std::uint32_t>(2 * (a + 3 * c) + 1), static_cast<std::uint32_t>(b - c)};
}

void in_order(const clk::queue& queue, int planes, int rows, int columns) {
  const clk::view visits(clk::buffer<int>(planes * rows * columns), planes, rows, columns);
  const affine init{3, 5};
  const affine found = queue.parallel_reduce({planes, clk::range(-2, rows - 2), columns}, init,
                                             compose, [=](int a, int b, int c) {
                                               ++visits(a, b + 2, c);
                                               return step_at(a, b, c);
                                             });
  affine wanted = init;
  for (int i = 0; i < planes * rows * columns; ++i)
    wanted = compose(wanted, step_at(i / columns / rows, i / columns % rows - 2, i % columns));
  expect(found == wanted);
  expect(std::ranges::all_of(visits, [](int count) { return count == 1; }));
}

void sums(int rows, int columns) {
  std::vector<int> visits(static_cast<std::size_t>(rows) * columns);
  const double found = clk::parallel_reduce({rows, columns}, 7, std::plus{}, [&](int r, int c) {
    return 0.5 * ++visits[r * columns + c] + r;
  });
  expect(found == 7 + 0.5 * rows * columns * rows);
  expect(std::ranges::count(visits, 1) == std::ssize(visits));
}

/// A GPU takes one of the dimensions in strips.
void sums_of_blocks(int planes, int rows, int columns) {
  const clk::view visits(clk::buffer<int>(planes * rows * columns), planes, rows, columns);
  const long found =
      clk::parallel_reduce({planes, rows, clk::range(1, columns + 1)}, 0L, std::plus{},
                           [=](int a, int b, int c) { return long{c} * ++visits(a, b, c - 1); });
  expect(found == long{planes} * rows * columns * (columns + 1) / 2);
  expect(std::ranges::count(visits, 1) == std::ssize(visits));
}

/// A loop that stepped past the last index would overflow.
void at_the_end_of_int() {
  const clk::range last(INT32_MAX - 9000, std::int64_t{INT32_MAX} + 1);
  const auto distance = [](int, int b) { return INT32_MAX - b; };
  expect(clk::parallel_reduce({2, last}, 0, std::plus{}, distance) == 9000 * 9001);
  expect(clk::parallel_reduce({2, last}, 0, std::bit_or{}, distance) == 16383);
}

/// Boxes cover more indexes than 32 bits count, in order and each once.
void boxes() {
  const clk::detail::index_space whole{{-1, 0, 5}, {2, 3, 3'000'000'000}, 3};
  std::uint64_t done = 0;
  while (done < 18'000'000'000) {
    const clk::detail::index_space box = clk::detail::next_box(whole, done);
    expect((box.first[0] + 1) * 9'000'000'000 + box.first[1] * 3'000'000'000 + box.first[2] - 5 ==
           static_cast<std::int64_t>(done));
    expect(box.extent[0] == 1 && box.extent[1] == 1 && box.extent[2] <= 1U << 31);
    done += box.extent[2];
  }
  expect(done == 18'000'000'000);
  for (const std::uint32_t extent : {1U, 2U, 3U, 7U, 641U, 65537U, (1U << 30) + 1, 1U << 31}) {
    const std::uint32_t top = INT32_MAX / extent * extent;
    for (const std::uint32_t position : {0U, extent - 1, top, (top - 1) & INT32_MAX, 0x7fffffffU})
      expect(clk::detail::box_axis(0, extent).quotient(position) == position / extent);
  }
}

void errors() {
  const clk::buffer<int> cells(100);
  const clk::buffer<int> same = cells;
  // CHECK: parallel_reduce.cpp:[[@LINE+4]]: index 100 is out of range for size 100 (work-item 100 of clk::parallel_reduce of lambda in
  // CHECK: parallel_reduce.cpp:[[@LINE+2]]: the size 40000 is too large for the kernel's index type
  // CHECK: parallel_reduce.cpp:[[@LINE+1]]: 'cells' and 'same' overlap, so work-items race
  const auto shift = [=](short i) { return cells[i] = same[i + 1]; };
  const auto read = [=](short i) { return cells[i]; };
  print_error([&] { clk::parallel_reduce(101, 0, std::plus{}, read); });
  print_error([&] { clk::parallel_reduce(40000, 0, std::plus{}, shift); });
  print_error([&] { clk::parallel_reduce(99, 0, std::plus{}, shift); });

  // CHECK: (work-item {1, -3, 700, 2} of clk::parallel_reduce
  // CHECK: (work-item {1, -3, 700, 2} of clk::parallel_reduce
  // CHECK: too much (clk::parallel_reduce
  const auto stray = [=](int a, int b, int c, int d) {
    return cells[a == 1 && b == -3 && c == 700 && d == 2 ? -1 : 0] + 1;
  };
  int most = INT32_MAX;
  const auto add = [&](int a, int b) { return a + b < most ? a + b : throw "too much"; };
  print_error([&] { clk::parallel_reduce({2, clk::range(-4, 0), 900, 3}, 0, std::plus{}, stray); });
  print_error([&] { clk::parallel_reduce({2, clk::range(-4, 0), 900, 3}, 0, add, stray); });
  most = 2;
  print_error([&] { clk::parallel_reduce({1, clk::range(0, 1), 9, 900}, 0, add, stray); });
}

}  // namespace

int main() {
  const clk::queue queue;
  for (const auto [planes, rows, columns] :
       {std::array{1, 1, 1}, {3, 0, 5}, {7, 11, 3}, {2, 9, 1031}, {300, 70, 1}, {1, 3, 9001}}) {
    in_order(queue, planes, rows, columns);
    sums(planes * rows, columns);
  }
  in_order(clk::queue(clk::host_device()), 3, 4, 5);
  for (const int many : {1, 17, 1100, 9001}) {
    sums_of_blocks(many, 3, 5);
    sums_of_blocks(3, many, 5);
    sums_of_blocks(3, 5, many);
    sums_of_blocks(many * 4, 1, 2);
  }
  at_the_end_of_int();
  boxes();
  errors();
  return failures != 0;
}
