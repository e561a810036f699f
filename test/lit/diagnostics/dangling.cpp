// What points into a temporary buffer must not outlive its only handle.
// RUN: not %clkc %s -- %flags > %t 2>&1
// RUN: FileCheck %s < %t
// RUN: test $(grep -c 'error:' %t) = $(grep -c '^ *// CHECK.*error:' %s)
#include <span>

#include "expect.hpp"

clk::buffer<int> squares() {
  clk::buffer<int> made(4);
  clk::parallel_for(made.size(), [=](int i) { made[i] = i * i; });
  return made;
}

const int* refused(const clk::buffer<int>& x) {
  // CHECK: [[@LINE+1]]:{{.*}} error: this temporary buffer is destroyed {{.*}} [dangling]
  std::span<const int> all = squares();
  // CHECK: [[@LINE+1]]:{{.*}} error: this temporary
  all = x.clone().read().subspan(1);
  // CHECK: [[@LINE+1]]:{{.*}} error: this temporary
  const int* second = (x | clk::to_buffer()).data() + 1;
  // CHECK: [[@LINE+1]]:{{.*}} error: this temporary
  second = &clk::buffer<int>{1, 2}[1];
  // CHECK: [[@LINE+1]]:{{.*}} error: this temporary
  int& first = squares().front();
  // CHECK: [[@LINE+1]]:{{.*}} error: this temporary
  for (const int each : std::span<int>(squares().slice(1, 2))) first += each + *second;
  // CHECK: [[@LINE+1]]:{{.*}} error: this temporary
  return squares().begin();
}

std::vector<clk::buffer<int>> registry;

clk::buffer<int> registered() {
  clk::buffer<int> made(4);
  registry.push_back(made);
  return made;
}

clk::buffer<int> latest() { return registry.back(); }
int sum(std::span<const int>);

long accepted(const clk::buffer<int>& x) {
  const std::span<int> part = x.slice(1, 2), kept = registered();
  const int* const shared = latest().data();
  const int* const element = clk::buffer<const int*>{shared}[0];
  const long& converted = squares()[1];
  const std::size_t& size = squares().size();
  const clk::buffer<int>& extended = squares();
  const auto& held = squares().read();
  int total = sum(squares());
  for (const int each : squares().read().first(2)) total += each;
  for (const int each : squares()) total += each;
  return total + part[0] + kept[0] + *element + converted + size + extended[0] + held[0];
}
