// A cycle of constants that is too large to build in each work-item stays a constant. Its kernel
// says so, for the drivers that cannot build it, and no other kernel does.
// RUN: %{run-gcc} -O1
// RUN: grep "has_unportable_tables = tru[e]" %t.cpp | count 1
#include "expect.hpp"

struct node {
  int value;
  const node* next;
};

constexpr node few[2] = {{1, &few[1]}, {20, &few[0]}};

struct long_ring {
  node all[2000];
};
extern const long_ring many;
constexpr long_ring many = [] {
  long_ring made{};
  for (int k = 0; k < 2000; ++k) made.all[k] = {k, &many.all[(k + 7) % 2000]};
  return made;
}();

int main() {
  expect_as_on_host(8, [](unsigned i) { return many.all[i].next->next->value; });
  expect_as_on_host(2, [](unsigned i) { return few[i].next->value; });
  return failures;
}
