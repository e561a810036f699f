// An item that fills a row of results gets the schedules of one that computes a single result,
// unless the row's iterations depend on each other.
// RUN: %clkc %s --remarks -o %t.cpp -- %flags 2>&1 | grep -c "GPUs .*(collapsed)" | grep -x 2
// RUN: g++ %flags %t.cpp %link -o %t && export CLK_BUILD=wait && %t
// RUN: CLK_EMULATE_GPU=1 CLK_SCHEDULE=collapsed %t
#include <numeric>
#include <vector>

#include "expect.hpp"

namespace {

/// `fill(i, in, out)` is what item `i` does.
template <class Fill>
void expect_as_serial(int items, Fill fill, int line = __builtin_LINE()) {
  std::vector<unsigned> in(8000);
  std::iota(in.begin(), in.end(), 0);
  std::vector<unsigned> found = in, wanted = in;
  for (int i = 0; i < items; ++i) fill(i, in, wanted);
  clk::parallel_for(items, [&](int i) { fill(i, in, found); });
  expect(found == wanted, line);
}

}  // namespace

int main(int argc, char**) {
  const int n = 36 + argc;
  expect_as_serial(n, [n](int i, const auto& in, auto& out) {
    for (int j = 0; j < n; ++j) out[i * n + j] = 0;
    for (int k = 0; k < n; ++k) {
      for (int j = 0; j < n; ++j) out[i * n + j] += in[i * n + k] * in[k * n + j];
    }
  });

  // Rows that overlap must stay in order, which only the launch can tell.
  for (const int pitch : {n, n - 3}) {
    expect_as_serial(3, [n, pitch](int i, const auto& in, auto& out) {
      for (int y = 1; y < n; ++y) {
        for (int x = 1; x < n; ++x) out[i * n * n + y * pitch + x] = in[y * n + x - 1];
      }
    });
  }

  expect_as_serial(n, [n](int i, const auto&, auto& out) {
    for (int j = 1; j < n; ++j) out[i * n + j] += out[i * n + j - 1];
  });
  expect_as_serial(n, [n](int i, const auto& in, auto& out) {
    for (int j = 0; j < n; ++j) {
      if (in[i + j] % 23 == 22) return;
      out[i * n + j] = 1;
    }
  });
  expect_as_serial(n, [n](int i, const auto& in, auto& out) {
    for (int j = 0; j < n; ++j) {
      out[i * n + j] *= 3;
      for (int k = 0; k < n; ++k) out[i * n + k] += in[j];
    }
  });
  return failures;
}
