// Standard algorithms take a view's iterators apart, and each libstdc++ lays those out its own way.
// RUN: %clkc --stdpar %s --compiler %gcc -o %t.cpp -- %flags 2>&1 | count 0
// RUN: %gcc %strict -O2 %flags %t.cpp %managed %link -o %t
// RUN: env CLK_EMULATE_GPU=1 CLK_STDPAR_MIN_SIZE=0 %t | FileCheck %s
#include <cstdio>
#include <execution>
#include <functional>
#include <numeric>
#include <ranges>
#include <vector>

int main(int count, char**) {
  const auto print_sum = [](const auto& view) {
    std::printf("%d\n", std::reduce(std::execution::par, view.begin(), view.end()));
  };
  const std::vector<int> numbers{1, 2, 3, 4};
  const int factor = 10 * count;

  // CHECK: 100
  print_sum(std::views::iota(0, 4) |
            std::views::transform([&, factor](int i) { return factor * numbers[i]; }));
  // CHECK-NEXT: 30
  print_sum(numbers | std::views::transform([](int x) { return x * x; }));
  // CHECK-NEXT: -10
  print_sum(numbers | std::views::transform(std::negate()));
}
