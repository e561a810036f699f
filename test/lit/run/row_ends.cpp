// A row whose ends are in memory is checked at those, however its loop is spelt.
// RUN: %{run-gcc}
// RUN: %clkc %s --emit-cl - --variant chunks -- %flags | FileCheck %s

#include "expect.hpp"

namespace {

/// `row(x, first, end)` sums those elements. If they are reversed, it `runs_away` or sums none.
template <class Row>
void attempt(Row row, bool runs_away, int line = __builtin_LINE()) {
  const clk::buffer<int> x{1, 2, 4, 8};
  const clk::buffer<int> out(1);
  const auto result = [&](int first, int end) {
    const clk::buffer<int> ends{first, end};
    try {
      clk::parallel_for(1, [=](int) { out[0] = row(x, ends[0], ends[1]); }).wait();
      return out[0];
    } catch (const clk::error&) {
      return -1;
    }
  };
  expect(result(1, 4) == 14 && result(4, 4) == 0, line);
  expect(result(1, 5) == -1 && result(-1, 2) == -1 && result(2, 2'000'000'000) == -1, line);
  expect(result(3, 1) == (runs_away ? -1 : 0), line);
}

using numbers = const clk::buffer<int>&;

}  // namespace

int main() {
  // CHECK: for (; at != end; ++at) {
  // CHECK-NEXT: sum +=
  attempt(
      [](numbers x, int first, int end) {
        int sum = 0;
        for (int at = first; at != end; ++at) sum += x[at];
        return sum;
      },
      true);
  // CHECK: for (; k < end - first; ++k) {
  // CHECK-NEXT: sum +=
  attempt(
      [](numbers x, int first, int end) {
        int sum = 0;
        for (int k = 0; k < end - first; ++k) sum += x[first + k];
        return sum;
      },
      false);
  // CHECK: for (; k <= end - 1; ++k, ++at) {
  // CHECK-NEXT: sum +=
  attempt(
      [](numbers x, int first, int end) {
        int sum = 0;
        const int* at = x.data() + first;
        for (int k = first; k <= end - 1; ++k) sum += *at++;
        return sum;
      },
      false);
  return failures != 0 ? 1 : 0;
}
