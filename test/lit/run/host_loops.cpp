// Host loops over buffers get a fast copy, which computes and fails as the written loop does.
// RUN: %{run-gcc} -O1 | FileCheck %s
// RUN: grep -c "loops::may_be_[f]ast" %t.cpp | FileCheck %s --check-prefix=COPIES
// COPIES: {{^}}13{{$}}
#include <algorithm>
#include <array>
#include <clk/clk.hpp>
#include <cmath>
#include <cstdio>
#include <vector>

namespace {

using ints = clk::buffer<int>;

template <class Action>
void show(const ints& result, Action action) {
  try {
    action();
  } catch (const clk::error& problem) {
    std::printf("%s: ", problem.what());
  }
  for (const int each : result.read()) std::printf("%d ", each);
  std::puts("end");
}

template <class Range>
constexpr int weighted(const Range& values) {
  int sum = 0;
  for (std::size_t i = 0; i < values.size(); ++i) sum += values[i] * static_cast<int>(i);
  return sum;
}
static_assert(weighted(std::array{1, 2, 3}) == 8);

struct table {
  int rows, columns;
  ints cells;

  void fill() {
    for (int r = 0; r < rows; ++r)
      for (int c = 0; c != columns + 0; c += 1) cells[r] = c;
    for (int r = rows - 1; r >= 0; --r) {
      for (int c = 0; c < columns; ++c) {
        const int at = r * columns + c;
        cells[at] = std::max(r, c) + static_cast<int>(std::sqrt(at));
      }
    }
  }

  void grow() {  // no copy
    for (int r = 0; r < rows; ++r) cells[r] = ++rows;
  }
};

void stretch(const ints& values, const int& count) {  // no copy
  for (int i = 0; i < count; ++i) values[i] = 9;
}

}  // namespace

int main() {
  ints x(6), small(3);
  const ints order{2, 0, 1, 7};

  // CHECK: 1 3 5 7 9 11 end
  show(x, [&] {
    for (std::size_t i = 0; i < x.size(); ++i) x[i] = static_cast<int>(i);
    clk::parallel_for(6, [=](int i) { x[i] *= 2; });
    for (unsigned i = 0; i != 6; i++) x[i] += 1;
  });
  // CHECK-NEXT: 125 5
  std::printf("%d %d\n", weighted(x), weighted(std::vector{0, 1, 2}));

  // CHECK-NEXT: host_loops.cpp:[[@LINE+2]]: index 3 is out of range for size 3: 1 3 5 end
  show(small, [&] {
    for (int i = 0; i < 6; ++i) small[i] = x[i];
  });
  // CHECK-NEXT: host_loops.cpp:[[@LINE+3]]: index 7 is out of range for size 3: 1 2 0 end
  show(small, [&] {
    for (int i = 0; i < 4; ++i) {
      small[order[i]] = i;
    }
  });
  // CHECK-NEXT: index -1 is out of range for size 3: 2 1 0 end
  show(small, [&] {
    for (int i = 3; i >= 0; --i) small[i - 1] = 3 - i;
  });
  // CHECK-NEXT: index 18446744073709551615 is out of range for size 3: 4 4 4 end
  show(small, [&] {
    for (std::size_t i = 2; i <= 9 || i > 9; --i) small[i] = 4;  // no copy
  });
  // CHECK-NEXT: 1 4 9 16 25 36 end
  show(x, [&] {
    for (int i = 0; i < 6; ++i) x[i] += i > 0 ? x[i - 1] : 0;
  });

  // CHECK-NEXT: 1 4 0 16 0 36 end
  show(x, [&] {
    std::size_t i = 2;
    while (i < x.size()) {
      x[i] = 0;
      i += 2;
    }
  });

  table grid{2, 3, ints(6)};
  // CHECK-NEXT: 0 2 3 2 3 4 end
  show(grid.cells, [&] { grid.fill(); });
  // CHECK-NEXT: index 6 is out of range for size 6: 3 4 5 6 7 8 end
  show(grid.cells, [&] { grid.grow(); });
  small[0] = 2;
  // CHECK-NEXT: index 3 is out of range for size 3: 9 9 9 end
  show(small, [&] { stretch(small, small[0]); });

  // CHECK-NEXT: index 3 is out of range for size 3: 9 1 2 end
  show(small, [&] {
    ints current = x;
    for (int i = 0; i < 6; ++i) {  // no copy
      current[i] = i;
      current = small;
    }
  });
  // CHECK-NEXT: index 5 is out of range for size 3: 0 1 2 end
  show(small, [&] {
    const auto skip = [](int& counter) { counter += 4; };
    for (int i = 0; i < 3; ++i) {  // no copy
      if (i == 1) skip(i);
      small[i] = i;
    }
  });

  // A loop that does not run, or does not reach a buffer, leaves it on the device.
  clk::parallel_for(6, [=](int i) { x[i + 1] = 0; });
  // CHECK-NEXT: {{^}}7 7 7 end
  show(small, [&] {
    for (std::size_t i = 3; i < small.size(); ++i) x[i] = 0;
    for (int i = 0; i < 3; ++i) {
      small[i] = 7;
      if (small[i] == 8) x[i] = 0;
    }
  });
  // CHECK-NEXT: index 6 is out of range for size 6 (work-item 5
  show(small, [&] {
    for (int i = 0; i < 3; ++i) small[i] = x[i];
  });
}
