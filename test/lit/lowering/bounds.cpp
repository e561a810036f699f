// Each check is dropped, left to the launch, hoisted out of its loop, or kept.
// RUN: %clkc %s --emit-cl - -- %flags | FileCheck %s
#include <clk/clk.hpp>

// CHECK-LABEL: static void settled_item(
// CHECK-NOT: clk_bad_index
// CHECK: clk_bad_unless_proved(fault, {{[0-9]+}}, i, out_size)
CLK_KERNEL void settled(int i, std::span<const float> in, std::span<float> out) {
  float window[4] = {};
  for (std::size_t k = 0; k < in.size(); ++k) window[k % 4] += in[k];
  out[i] = window[i & 3];
}

void store(std::span<float> row, int x, float value) {
  for (int k = 0; k < 2; ++k) row[2 * x + k] = value;
}

// CHECK-LABEL: static void store(
// CHECK-NOT: clk_bad_index
// CHECK: kernel void through_helper(
CLK_KERNEL void through_helper(int i, clk::buffer<float> out) { store(out, i, 1); }

// CHECK-LABEL: static void through_lambda_item(
// CHECK-NOT: clk_bad_index
// CHECK: kernel void through_lambda(
CLK_KERNEL void through_lambda(int i, std::span<const float> in, std::span<float> out) {
  const auto at = [&](int offset) { return 2 * in[i + offset]; };
  out[i] = at(0) + at(1);
}

// CHECK-LABEL: static void bisect_item(
// CHECK-NOT: clk_bad_index
// CHECK: kernel void bisect(
CLK_KERNEL void bisect(int i, std::span<const float> table, std::span<int> out) {
  int low = 0, high = static_cast<int>(table.size()) - 1;
  while (low <= high) {
    const int middle = (low + high) / 2;
    if (table[middle] < static_cast<float>(i)) {
      low = middle + 1;
    } else {
      high = middle - 1;
    }
  }
  out[i] = low;
}

// CHECK-LABEL: static void sparse_item(
// CHECK: if (k < k_end) {
// CHECK-NEXT: clk_bad_index(fault, {{[0-9]+}}, k, columns_size)
// CHECK-NEXT: clk_bad_index(fault, {{[0-9]+}}, k_end - 1, columns_size)
// CHECK: for (; k < k_end; ++k) {
// CHECK-NEXT: sum += x[clk_strays(&strayed, (ulong)columns[k], x_size) ? 0 : columns[k]];
// CHECK: if (strayed) {
// CHECK: if (clk_bad_index(fault, {{[0-9]+}}, columns[k], x_size)) return;
CLK_KERNEL void sparse(std::size_t row, std::span<const unsigned> starts,
                       std::span<const unsigned> columns, std::span<const float> x,
                       std::span<float> y) {
  float sum = 0;
  for (unsigned k = starts[row]; k < starts[row + 1]; ++k) sum += x[columns[k]];
  y[row] = sum;
}

// A zero in place of a bad load must not become a divisor.
// CHECK-LABEL: static void shares_item(
// CHECK: if (clk_bad_index(fault, {{[0-9]+}}, columns[k], x_size)) return;
CLK_KERNEL void shares(std::size_t row, std::span<const unsigned> columns, std::span<const int> x,
                       std::span<int> y) {
  int sum = 0;
  for (std::size_t k = 0; k < columns.size(); ++k) sum += 100 / x[columns[k]];
  y[row] = sum;
}

// CHECK-LABEL: static void capped_item(
// CHECK-NOT: clk_bad_index
// CHECK: kernel void capped(
CLK_KERNEL void capped(int i, std::span<const unsigned> levels, std::span<const int> table,
                       unsigned last, std::span<int> out) {
  out[i] = table[std::min(levels[i], last)];
}
