// The plainest kernel, whole.
// RUN: %clkc %s --unchecked --emit-cl - -- %flags | FileCheck %s --match-full-lines
// RUN: %clkc %s --dump-ir -- %flags | FileCheck %s --check-prefix=IR
// RUN: %clkc %s --emit-cl - -- %flags -ffp-contract=off | FileCheck %s --check-prefix=EXACT
#include <clk/clk.hpp>

CLK_KERNEL void saxpy(std::size_t i, float a, std::span<const float> x, std::span<float> y) {
  y[i] += a * x[i];
}

// clang-format off
// CHECK:      #pragma OPENCL FP_CONTRACT OFF  // only clk_fma fuses
// CHECK:      static void saxpy_item(ulong i, global float* y, float a, global const float* x) {
// CHECK-NEXT:   y[i] = clk_fma(a, x[i], y[i]);
// CHECK-NEXT: }
// CHECK:      // saxpy, saxpy.cpp:7
// CHECK-NEXT: kernel void saxpy(clk_launch launch, {{.*}}
// CHECK:        // One index for each work-item.
// CHECK-NEXT:   CLK_INDEX i_at = clk_begin(0) + (CLK_INDEX)get_global_id(0);
// CHECK-NEXT:   if (i_at < clk_end(0)) {
// CHECK-NEXT:     ulong i = i_at;
// CHECK-NEXT:     saxpy_item(i, y, a, x);

// IR: kernel saxpy rank 1
// IR-DAG: argument x: global f32* read{{$}}
// IR-DAG: argument y: global f32* read written

// EXACT: #pragma OPENCL FP_CONTRACT OFF
// EXACT: y[i] += a * x[i];
