// Constants that point to themselves, or to more than a device's constant space holds, travel in
// global memory. Other kernels keep their constants, even where they share the code.
// RUN: %{run-gcc} -O1 && %{oclgrind}
// RUN: %clkc %s -o %t.cpp --emit-cl - -- %flags | grep "^constant " | FileCheck %s
#include <string_view>

#include "expect.hpp"

struct node {
  int value;
  const node* next;
};

// CHECK-NOT: {{few|many|squares}}
// CHECK: constant node last
// CHECK-NOT: {{few|many|squares}}
constexpr node few[2] = {{1, &few[1]}, {20, &few[0]}};
constexpr node last = {300, nullptr};

struct long_ring {
  node all[2000];
};
extern const long_ring many;
constexpr long_ring many = [] {
  long_ring made{};
  for (int k = 0; k < 2000; ++k) made.all[k] = {k, &many.all[(k + 7) % 2000]};
  return made;
}();

constexpr auto squares = [] {
  std::array<int, 20000> made{};
  for (int k = 0; k < 20000; ++k) made[k] = k * k;
  return made;
}();

int twice(int x) { return 2 * x; }
int negated(int x) { return -x; }

struct section {
  std::string_view name;
  const int* first;
  const int* end;
  int (*change)(int);
};
constexpr section sections[] = {{"low", squares.data(), &squares[5], twice},
                                {"high", &squares[19990], squares.data() + 20000, negated}};

int sum_along(const node* at, unsigned steps) {
  int sum = 0;
  for (; at != nullptr && steps-- > 0; at = at->next) sum += at->value;
  return sum;
}

int main() {
  expect_as_on_host(8, [](unsigned i) {
    const node copy = *many.all[i].next;
    const node own = {5, i % 2 != 0 ? copy.next : few};
    return sum_along(&own, i) + (copy.next - many.all);
  });
  expect_as_on_host(4, [](unsigned i) { return sum_along(&few[i % 2], i); });
  expect_as_on_host(4, [](unsigned i) { return sum_along(&last, i); });
  expect_as_on_host(2, [](unsigned i) {
    long sum = sections[i].name.find('h', 1);
    for (const int* at = sections[i].end; at > sections[i].first;) sum += sections[i].change(*--at);
    return sum;
  });
  return failures;
}
