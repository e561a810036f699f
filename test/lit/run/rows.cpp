// A GPU that takes each item's row four elements at a time computes what the host does, wherever
// the rows start and end.
// RUN: export CLK_EMULATE_GPU=1 CLK_SCHEDULE=wide_rows && %{run-gcc} -O1 -ffp-contract=off
// RUN: %clkc %s --emit-cl - -- %flags | FileCheck %s
#include <cstdint>
#include <span>

#include "expect.hpp"

template <class T>
using numbers = std::span<const T>;
using results = std::span<double>;

// CHECK-LABEL: static void accumulate_by_fours(
// CHECK: clk_store_ints(
CLK_KERNEL void accumulate(int row, numbers<unsigned> in, int width, std::span<unsigned> out) {
  unsigned sum = 0;
  for (int k = 0; k < width; ++k) {
    sum += in[row * width + k];
    out[row * width + k] = sum;
  }
}

// CHECK-LABEL: static void weighted_by_fours(
// CHECK: clk_load_floats(
// CHECK-NOT: clk_load_
CLK_KERNEL void weighted(int row, numbers<float> a, numbers<float> b, int width, results out) {
  float sum = 0;
  for (int k = 0; k < width; ++k) sum = sum / 2 + a[row * width + k] * b[k];
  out[row] = sum;
}

// CHECK-LABEL: static void paired_by_fours(
// CHECK-COUNT-2: clk_load_ints(
CLK_KERNEL void paired(std::size_t row, numbers<std::uint32_t> a, numbers<std::uint32_t> b,
                       int width, results out) {
  std::uint32_t hash = 0;
  for (std::size_t k = 1; k <= static_cast<std::size_t>(width); ++k) {
    hash = hash * 31 + a[row * width + k - 1] - b[row * width + k - 1];
    if (hash % 3 == 0) hash += static_cast<std::uint32_t>(k);
  }
  out[row] = hash;
}

// CHECK-LABEL: static void over_span_by_fours(
// CHECK: clk_load_doubles(
CLK_KERNEL void over_span(std::size_t row, numbers<double> a, numbers<double>, int width,
                          results out) {
  double sum = 0;
  for (const double value : a.subspan(row * width, width)) sum = sum / 2 + value;
  out[row] = sum;
}

// It must read what it has just written.
// CHECK-LABEL: static void running_item(
// CHECK-NOT: clk_load_
// CHECK: kernel void running(
CLK_KERNEL void running(int row, int width, std::span<float> sums) {
  for (int k = 1; k < width; ++k) sums[row * width + k] += sums[row * width + k - 1];
}

// So must one that reads only to choose where a variable's element goes.
// CHECK-LABEL: static void marking_item(
// CHECK-NOT: clk_store_
// CHECK: kernel void marking(
CLK_KERNEL void marking(int row, std::span<unsigned> marks, int width) {
  unsigned latest[2] = {};
  for (int k = 1; k < width; ++k) {
    latest[marks[row * width + k - 1] & 1] = k;
    marks[row * width + k] = latest[0];
  }
}

namespace {

/// Each item's output overlaps its own input, `shift` elements on.
void compare_overlapping(int shift) {
  constexpr int width = 41;
  const clk::buffer<unsigned> found(width + shift);
  for (std::size_t i = 0; i < found.size(); ++i) found[i] = 0x9e3779b9U * i;
  std::vector<unsigned> wanted = found.to_vector();
  clk::launch<accumulate>(1, found.slice(0, width), width, found.slice(shift, width));
  accumulate(0, wanted, width, std::span(wanted).subspan(shift));
  expect(found.to_vector() == wanted);
}

template <auto Kernel, class T>
void compare(int line = __builtin_LINE()) {
  constexpr int rows = 70;
  const clk::buffer<T> all(2 * rows * 37 + 8);
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = static_cast<T>(i * 7919 % 1009);
  for (const int width : {0, 3, 15, 16, 17, 18, 37}) {
    for (const int shift : {0, 1, 4}) {
      const clk::buffer<T> a = all.slice(shift, rows * width);
      const clk::buffer<T> b = all.slice(all.size() / 8 * 4, rows * width);
      std::vector<double> found(rows), wanted(rows);
      clk::launch<Kernel>(rows, a, b, width, found);
      for (int row = 0; row < rows; ++row) Kernel(row, a.read(), b.read(), width, wanted);
      expect(found == wanted, line);
    }
  }
}

}  // namespace

int main() {
  compare<weighted, float>();
  compare<paired, std::uint32_t>();
  compare<over_span, double>();
  for (const int shift : {0, 1, 3, 4, 44}) compare_overlapping(shift);

  // A launch that cannot prove its indexes still checks each one.
  const std::vector<float> short_of_one(799), weights(80);
  std::vector<double> out(10);
  try {
    clk::launch<weighted>(10, short_of_one, weights, 80, out);
    expect(false);
  } catch (const clk::error& error) {
    expect(std::string(error.what()).find("index 799") != std::string::npos);
  }
  return failures;
}
