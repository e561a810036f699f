// What drivers and launches are told for speed, and where they must not be.
// RUN: %clkc %s --emit-cl - -- %flags | FileCheck %s
// RUN: %clkc %s --remarks -- %flags 2>&1 | grep "GPUs run few" | count 1
#include <clk/clk.hpp>
#include <cmath>

struct ball {
  float x, y, z, radius;
};

// CHECK-LABEL: static void nearest_item(
// CHECK: for (CLK_INDEX k = 0; k < (CLK_INDEX)balls_size; ++k) {
// CHECK: (ulong)k * 3
// CHECK: kernel void nearest(
// CHECK: CLK_ASSUME_ALIGNED(balls);
// CHECK-NOT: CLK_ASSUME_ALIGNED
CLK_KERNEL void nearest(int i, std::span<const ball> balls, std::span<std::size_t> out) {
  for (std::size_t k = 0; k < balls.size(); ++k) {
    if (balls[k].radius > 1) out[i] = k * 3;
  }
}

// A counter that the body moves may pass any size.
// CHECK-LABEL: static void skipping_item(
// CHECK: for (ulong k = 0;
CLK_KERNEL void skipping(int i, std::span<const std::size_t> steps, std::span<int> out) {
  for (std::size_t k = 0; k < steps.size(); ++k) {
    k += steps[k];
    ++out[i];
  }
}

// CHECK-LABEL: static void roots_item(
// CHECK: CLK_UNROLL_SUM
// CHECK-NEXT: CLK_KEEP_ORDER
// CHECK-NEXT: for (
// CHECK: clk_straight_sqrt(
// CHECK: if (sum > 1.0f) sum = sqrt(sum);
CLK_KERNEL void roots(int i, std::span<const float> in, std::span<float> out) {
  float sum = 0;
  for (const float value : in) sum += std::sqrt(value);
  if (sum > 1) sum = std::sqrt(sum);
  out[i] = sum;
}

// CHECK-LABEL: kernel void tiled(
// CHECK: local float tile[64] CLK_WIDE_LOADS;
CLK_KERNEL void tiled(clk::item<1> it, std::span<float> out) {
  CLK_LOCAL float tile[64];
  tile[it.local_id()] = out[it.global_id()];
  it.barrier();
  out[it.global_id()] = tile[63 - it.local_id()];
}

// CHECK-LABEL: static void choosing_item(
// CHECK: CLK_KEEP_ORDER
// CHECK-NEXT: for (
// CHECK: CLK_NO_VECTORS CLK_WIDE_REGISTERS kernel void choosing(
CLK_KERNEL void choosing(int i, std::span<const float> in, std::span<float> out) {
  float even = 0, odd = 0;
  float* chosen = i % 2 == 0 ? &even : &odd;
  for (const float value : in) *chosen += value;
  out[i] = even - odd;
}

// CHECK-LABEL: static void spreading_item(
// CHECK-NOT: CLK_KEEP_ORDER
// CHECK: out[at] += 1
CLK_KERNEL void spreading(int i, int width, std::span<float> out) {
  for (int k = 0; k < width; ++k) {
    const int at = i * width + k;
    out[at] += 1;
  }
}

// CHECK-LABEL: kernel void row_sums(
// CHECK: GPUs run few items at once
CLK_KERNEL void row_sums(int row, std::span<const int> starts, std::span<const float> values,
                         std::span<float> out) {
  float sum = 0;
  for (int k = starts[row]; k < starts[row + 1]; ++k) sum += values[k];
  out[row] = sum;
}
