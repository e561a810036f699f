// What only looks wrong stays silent, and a vector captured by copy draws a warning.
// RUN: %clkc %s -- %flags 2>&1 | FileCheck %s --implicit-check-not=error: --implicit-check-not=warning:
#include <iostream>
#include <map>
#include <numbers>

#include "expect.hpp"

constexpr int factorial(int n) { return n <= 1 ? 1 : n * factorial(n - 1); }

struct Node {
  int value;
  const Node* next;
};

struct Busy {
  std::map<int, int> unused;
  long double precise = 0;
  int* raw = nullptr;
  int used = 1;
};

void launch(const clk::buffer<int>& out, const clk::buffer<Node>& from,
            const clk::buffer<Node>& to) {
  const Busy busy;
  clk::parallel_for(1, [&](int i) {
    if (std::is_constant_evaluated()) out[i] = *new int(1);
    if constexpr (sizeof(int) == 3) std::cout << i;
    out[i] = busy.used + factorial(5) + static_cast<int>(2 * std::numbers::pi_v<long double>);
    if (from[i].next != nullptr) to[i] = from[i];
  });
  const std::vector<int> vector(1);
  // CHECK: [[@LINE+1]]:{{.*}} warning: the vector 'vector' is captured by copy{{.*}} [copied-vector]
  clk::parallel_for(1, [=](int i) { out[i] = vector[i]; });
}
