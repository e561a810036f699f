// The plainest kernel, whole.
// RUN: %clkc %s --unchecked --emit-cl - -- %flags | FileCheck %s --match-full-lines
// RUN: %clkc %s --dump-ir -- %flags | FileCheck %s --check-prefix=IR
// RUN: %clkc %s --emit-cl - -- %flags -ffp-contract=off | FileCheck %s --check-prefix=EXACT
#include <clk/clk.hpp>

CLK_KERNEL void saxpy(std::size_t i, float a, std::span<const float> x, std::span<float> y) {
  y[i] += a * x[i];
}

// clang-format off
// CHECK-NOT: #pragma OPENCL FP_CONTRACT OFF
// CHECK:      static void saxpy_item(ulong i, global float* y, float a, global const float* x) {
// CHECK-NEXT:   y[i] += a * x[i];
// CHECK-NEXT: }
// CHECK:      // saxpy, saxpy.cpp:7
// CHECK-NEXT: kernel void saxpy(clk_launch launch, {{.*}}
// CHECK:        CLK_FOR_EACH_1D(launch, i0, saxpy_item(i0, y, a, x));

// IR: kernel saxpy rank 1
// IR-DAG: argument x: global f32* read{{$}}
// IR-DAG: argument y: global f32* read written

// EXACT: #pragma OPENCL FP_CONTRACT OFF
