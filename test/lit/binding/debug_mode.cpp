// libstdc++'s debug mode changes containers and iterators, but not what kernels compute with them.
// RUN: %{run-gcc} -D_GLIBCXX_DEBUG -D_GLIBCXX_ASSERTIONS | FileCheck %s
// RUN: env CLK_DEVICE=host %t | FileCheck %s
// RUN: env CLK_EMULATE_GPU=1 %t | FileCheck %s
#include <algorithm>
#include <array>
#include <numeric>
#include <span>

#include "expect.hpp"

int main() {
  std::vector<int> v{5, 3, 4, 9, 7, 8}, out(2);
  const std::vector<bool> mask{false, true};
  const std::string text = "ab";
  clk::parallel_for(2, [&](int i) {
    std::array<int, 3> own{};
    std::copy(v.begin() + 3 * i, v.begin() + 3 * i + 3, own.begin());
    std::stable_sort(own.begin(), own.end());
    int sum = std::accumulate(v.cbegin(), v.cend(), 0) + mask[i] + text[i] - 'a';
    for (const int each : v) sum += each;
    auto at = v.begin();
    at = std::max_element(at, v.end());
    out[i] = 100 * sum + 10 * *at++ + std::span(own).front() + v.at(1) - v[1];
  });
  expect_values(out, {7293, 7497});
  clk::parallel_for(2, [&](int i) { std::sort(v.begin() + 3 * i, v.begin() + 3 * i + 3); });
  expect_values(v, {3, 4, 5, 7, 8, 9});
  // CHECK: debug_mode.cpp:[[@LINE+1]]: index 6 is out of range for size 6
  print_error([&] { clk::parallel_for(7, [&](int i) { v[i] = 0; }); });
  // CHECK: debug_mode.cpp:[[@LINE+1]]: index 6 is out of range for size 6
  print_error([&] { clk::parallel_for(7, [&](int i) { *(v.begin() + i) = 0; }); });
  // CHECK: 0 failures
  std::printf("%d failures\n", failures);
}
