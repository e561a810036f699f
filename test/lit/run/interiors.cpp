// Everyday stencils and byte kernels are proved by their launch, get a form that a CPU can make
// vectors of, and compute what the host does.
// RUN: %{run-gcc}
// RUN: grep -c 'static void .*_inside[_0-9]*(' %t.cpp | grep -x 4
// RUN: grep -c 'in_lockstep.*(int [a-z]*_inside' %t.cpp | grep -x 4
#include <algorithm>

#include "expect.hpp"

namespace {

using namespace clk::detail;
using bytes = clk::buffer<unsigned char>;

/// Asks a kernel's stub what a launch of so many items proves.
struct proof_finder final : args {
  std::uint64_t items;
  proof proved = proof::none;

  explicit proof_finder(std::uint64_t count) : items(count) {}
  void value(const void*, std::size_t) override {}
  void large_value(const void*, std::size_t) override {}
  void buffer(const void*, std::size_t, clk::detail::access) override {}
  void host_range(const void*, std::size_t, std::size_t, clk::detail::access,
                  std::size_t) override {}
  void local_buffer(const void*, std::size_t) override {}
  std::uint64_t extent(int) const override { return items; }
  std::uint64_t group_extent(int) const override { return 1; }
  void prove(proof what) override { proved = what; }
  void output(std::size_t, const own_element&) override {}
};

template <class Function>
void check(int count, Function function, int line = __builtin_LINE()) {
  const clk::buffer<int> results(count);
  const auto kernel = [=](int i) { results[i] = function(i); };
  clk::parallel_for(count, kernel);
  int wrong = 0;
  for (int i = 0; i < count; ++i) wrong += results[i] != function(i);
  proof_finder found(count);
  kernel_for<std::remove_const_t<decltype(kernel)>, std::size_t>().marshal(&kernel, found);
  expect(wrong == 0 && found.proved == proof::all, line);
}

}  // namespace

int main(int radius, char**) {
  radius += 2;
  const int width = 130 + radius, height = 9 + radius, size = width * height;
  bytes a(size);
  for (int i = 0; i < size; ++i) a[i] = i * 2654435761U >> 29;

  check(size, [=](int i) {
    const int y = i / width, x = i % width;
    int alive = 0;
    for (int dy = -1; dy <= 1; ++dy) {
      for (int dx = -1; dx <= 1; ++dx) {
        if (y + dy < 0 || y + dy >= height || x + dx < 0 || x + dx >= width) continue;
        alive += a[i + dy * width + dx] & 1;
      }
    }
    return int{alive == 3 || (alive == 4 && a[i] != 0)};
  });
  check(size, [=](int i) {
    const int steps[] = {1, -1, 3};
    int least = 9;
    for (int k = 0; k < 3; ++k) {
      if (i + steps[k] >= 0 && i + steps[k] < size) least = std::min<int>(least, a[i + steps[k]]);
    }
    return least;
  });
  check(size, [=](int i) {
    int code = 0;
    switch (a[i]) {
      case 1:
      case 2:
        code = 7;
        break;
      case 5:
        code = a[i] * 3;
        break;
    }
    return code;
  });

  check(size, [=](int i) {
    int sum = 0;
    for (int k = std::max(i - radius, 0); k < std::min(i + radius, size); ++k) sum = sum * 3 + a[k];
    return sum;
  });
  check(size + 2 * radius, [=](int n) {
    const int first = n >= size ? n - size + 1 : 0;
    int sum = 0;
    for (int k = first; k <= std::min(n, 2 * radius); ++k) sum += a[k] * a[n - k];
    return sum;
  });
  check(size, [=](int n) {
    int sum = 0;
    for (int k = 0; k < 3 * radius && k <= n; ++k) sum += a[k] * a[n - k];
    return sum;
  });
  check(size, [=](int i) {
    int sum = 0;
    for (int d = -radius; d <= radius; ++d) {
      int at = i + d;
      if (at < 0) at = -at;
      if (at >= size) at = 2 * size - 2 - at;
      sum += a[at];
    }
    return sum;
  });
  return failures != 0;
}
