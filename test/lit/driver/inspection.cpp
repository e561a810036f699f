// The options that show what clkc did.
// RUN: %clkc %s --remarks -- %flags 2>&1 | FileCheck %s
// RUN: %clkc %s -- %flags 2>&1 | count 0
//
// RUN: %clkc %s --dump-after lowering --dump-after prove_bounds -- %flags \
// RUN:   | FileCheck %s --check-prefix=DUMP
// DUMP: // After lowering
// DUMP: bounded(
// DUMP: // After prove_bounds
//
// RUN: %clkc %s --disable-pass schedule --emit-cl %t.cl -- %flags && ! grep _in_lockstep %t.cl
// RUN: not %clkc --disable-pass lower_faults %s 2>&1 | grep 'lower_faults not in'
//
// RUN: for name in checked cpu gpu lockstep nvidia; do \
// RUN:   %clkc %s --emit-cl %t.$name.cl --variant $name -- %flags || exit; \
// RUN:   if grep -E '^ *# *(if|el|endif)' %t.$name.cl; then exit 1; fi; \
// RUN: done
// RUN: grep 'void product_in_lockstep' %t.lockstep.cl && ! grep 'void gather' %t.lockstep.cl
// RUN: grep 'void gather_item' %t.gpu.cl && ! grep -E '_in_lockstep|CLK_TILE' %t.gpu.cl
// RUN: not %clkc %s --emit-cl %t.cl --variant fastest -- %flags 2>&1 | grep "called 'fastest'"
// RUN: ! grep 'void product_item' %t.lockstep.cl
#include <clk/buffer.hpp>
#include <clk/launch.hpp>

using numbers = std::span<const float>;

// CHECK-DAG: :[[@LINE+3]]:{{.*}} remark: CPUs run its loops in lockstep{{.*}} [schedule]
// CHECK-DAG: :[[@LINE+2]]:{{.*}} remark: a launch proves all indexes in range{{.*}} [checks]
// CHECK-DAG: :[[@LINE+1]]:{{.*}} remark: each item sets one element of 'out'
CLK_KERNEL void product(int row, int n, numbers matrix, numbers x, std::span<float> out) {
  float sum = 0;
  int k = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} remark: GPUs take this loop's row four elements at a time
  while (n != k) {
    sum += matrix[row * n + k] * x[k];
    k += 1;
  }
  out[row] = sum;
}

CLK_KERNEL void gather(int i, std::span<const int> from, numbers in, std::span<float> out) {
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} remark: this access is checked {{.*}}: its index comes from memory
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} remark: CPUs run the kernel's loops item by item: a launch cannot
  for (const int at : from) out[i] += in[at + i];
}

// Rows of a triangle are slower four at a time.
// RUN: %clkc %s --remarks -- %flags 2>&1 | grep 'remark: .*wide_rows' | count 1
CLK_KERNEL void triangle(int row, numbers matrix, int n, numbers x, std::span<float> out) {
  float sum = 0;
  for (int k = 0; k <= row; ++k) sum += matrix[row * n + k] * x[k];
  out[row] = sum;
}
