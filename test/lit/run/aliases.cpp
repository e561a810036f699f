// Captures that turn out to share memory behave as on the host, or are an error if items race.
// RUN: %{run-gcc} -O1 | FileCheck %s
// RUN: env CLK_DEVICE=host %t | FileCheck %s
// RUN: env CLK_EMULATE_GPU=1 %t | FileCheck %s
#include <span>

#include "expect.hpp"

namespace {

using numbers = std::span<float>;

void smooth(int n, numbers from, numbers to) {
  clk::parallel_for(n, [=](int i) {
    if (i == 0 || i + 1 == n) return;
    to[i] = (from[i - 1] + from[i + 1]) / 2;
  });
}

void shift(int n, int by, numbers from, numbers to) {
  clk::parallel_for(n, [=](int i) { to[i] = from[i + by] + 1; });
}

void transpose(int n, numbers from, numbers to) {
  clk::parallel_for({n, n}, [=](int r, int c) { to[r * n + c] = from[c * n + r]; });
}

void multiply(int n, numbers a, numbers b, numbers c) {
  clk::parallel_for({n, n}, [=](int i, int j) {
    float sum = 0;
    for (int k = 0; k < n; ++k) sum += a[i * n + k] * b[k * n + j];
    c[i * n + j] = sum;
  });
}

void sweep_one_colour(int n, numbers from, numbers to) {
  clk::parallel_for(n, [=](int i) {
    if (i % 2 == 1 && i + 1 < n) to[i] = from[i - 1] + from[i + 1];
  });
}

void pick(const clk::buffer<int>& wanted, numbers from, numbers to) {
  clk::parallel_for(wanted.size(), [=](int i) {
    if (wanted[i] != 0) to[i] = from[i + 1];
  });
}

void overlapping_ranges() {
  std::vector<float> cells(10000, 1), others(10000, 1);
  const numbers all(cells);
  const clk::buffer<float> held(100);
  // CHECK: aliases.cpp:14: {{.*}}'to' and 'from' overlap{{.*}}race
  print_error([&] { smooth(1000, all, all); });
  // CHECK-NEXT: aliases.cpp:21: {{.*}}overlap
  print_error([&] { shift(100, 0, all.subspan(70), all); });
  // CHECK-NEXT: aliases.cpp:21: {{.*}}overlap
  print_error([&] { shift(50, 1, held, held); });
  // CHECK-NEXT: aliases.cpp:25: {{.*}}overlap
  print_error([&] { transpose(100, all, all); });
  // CHECK-NEXT: aliases.cpp:29: {{.*}}'c' and 'b' overlap
  print_error([&] { multiply(30, others, all, all); });
  expect(cells == others);

  // CHECK-COUNT-6: no error
  print_error([&] { shift(100, 0, all, all); });
  print_error([&] { shift(100, 100, all, all); });
  print_error([&] { shift(100, 1, all, all.subspan(1)); });
  print_error([&] { transpose(1, all, all); });
  print_error([&] { sweep_one_colour(1000, all, all); });
  print_error([&] { pick(clk::buffer<int>{1, 0, 1, 0}, all, all); });
}

void references_into_ranges() {
  clk::buffer<int> seen(3), held(4, 1);
  std::vector<int> values(4, 1);
  const int &second = values[1], &third = held[2];
  clk::parallel_for(1, [&](int i) {
    values[i + 1] = 5;
    seen[0] = second;
  });
  clk::parallel_for(1, [&](int i) {
    held[i + 2] = 6;
    seen[1] = third;
  });
  int calls = 0;
  const auto count = [&] { clk::atomic_ref(calls) += 7; };
  clk::parallel_for(1, [&](int) {
    count();
    seen[2] = calls;
  });
  expect_values(seen, {5, 6, 7});

  // No proof may rest on a value that the kernel changes.
  // CHECK-NEXT: index 9 is out of range for size 3
  values[1] = 0;
  print_error([&] {
    clk::parallel_for(1, [&](int i) {
      values[i + 1] = 9;
      seen[second] = 1;
    });
  });
}

}  // namespace

int main() {
  overlapping_ranges();
  references_into_ranges();
  return failures;
}
