// A function is copied for each space that it is used with, and tags are the last resort.
// RUN: %clkc %s --unchecked --emit-cl - -- %flags | FileCheck %s
#include <clk/clk.hpp>

constexpr int table[] = {1, 2, 3};

int sum(const int* values, int count) {
  int total = 0;
  for (int k = 0; k < count; ++k) total += values[k];
  return total;
}

void launch(const clk::buffer<int>& in, const clk::buffer<int>& out) {
  clk::parallel_for(1, [=](int i) {
    const int own[] = {i, i};
    out[i] = sum(in.data(), 4) + sum(table, 3) + sum(own, 2) + sum(i > 0 ? own : in.data(), 2);
  });
}

// CHECK-DAG: constant int table[3] = {1, 2, 3};
// CHECK-DAG: static int sum{{.*}}(global const int* values, int count) {
// CHECK-DAG: static int sum{{.*}}(constant int* values, int count) {
// CHECK-DAG: static int sum{{.*}}(const int* values, int count) {
// CHECK-DAG: static int sum{{.*}}(ulong values, int count) {
// CHECK-DAG: i > 0 ? clk_from_private(own) : clk_from_global(in)

// A store through a tagged pointer counts, or the parameter would be `const` as well as `restrict`.
// CHECK-DAG: global int* CLK_RESTRICT maybe
void store(const clk::buffer<int>& maybe) {
  clk::parallel_for(2, [=](int i) {
    int own = 0;
    int* const targets[] = {&own, &maybe[i]};
    *targets[i] = 1;
  });
}
