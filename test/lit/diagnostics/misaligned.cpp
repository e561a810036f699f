// RUN: not %clkc %s -- %flags 2>&1 | FileCheck %s
#include "expect.hpp"

struct [[gnu::packed]] Wire {
  char tag;
  int values[2];
};

void fill(int* first, int count) {
  for (int i = 0; i < count; ++i) first[i] = i;
}

void launch(const clk::buffer<Wire>& wires) {
  // CHECK: [[@LINE+1]]:{{.*}} error: {{.*}} misaligned member of a packed struct [misaligned]
  clk::parallel_for(1, [=](int i) { fill(wires[i].values, 2); });
}
