// A GPU splits few, long reductions across groups, but only those that may be reordered.
// RUN: %clkc %s --remarks -o %t.cpp -- %flags 2> %t.remarks
// RUN: FileCheck %s < %t.remarks && grep -c split_8 %t.remarks | grep -x 3
// RUN: g++ %flags %t.cpp %link -o %t && CLK_EMULATE_GPU=1 CLK_BUILD=wait %t
// RUN: %clkc %s --remarks -o %t.cpp -- %flags -ffast-math 2>&1 | grep -c split_8 | grep -x 4
#include <algorithm>
#include <cmath>
#include <complex>
#include <numeric>
#include <ranges>
#include <vector>

#include "expect.hpp"

namespace {

/// The numbers are small and whole, so every order gives the same sums.
template <class Kernel>
void expect_serial(int items, std::vector<float>& out, Kernel kernel) {
  std::ranges::fill(out, 0.0F);
  for (int i = 0; i < items; ++i) kernel(i);
  const std::vector<float> wanted = out;
  std::ranges::fill(out, 0.0F);
  clk::parallel_for(items, kernel);
  expect(out == wanted);
}

}  // namespace

int main(int argc, char**) {
  const int few = 26 + argc;
  const int many = 5002 + argc;
  std::vector<float> a(static_cast<std::size_t>(few) * many);
  for (int i = 0; i < few * many; ++i) a[i] = static_cast<float>(i * 37 % 13);
  std::vector<float> out(a.size());

  // CHECK: GPUs split this loop {{.*}}(split_32, split_8)
  expect_serial(few, out, [&](int column) {
    const auto rows = std::views::iota(0, many);
    const auto term = [&](int row) {
      return std::complex(a[row * few + column], static_cast<float>(row % 3));
    };
    const auto sum =
        std::transform_reduce(rows.begin(), rows.end(), std::complex(1.0F), std::plus{}, term);
    out[column] = sum.real() - sum.imag();
  });

  // Each loop needs the one before it.
  // CHECK: GPUs split this loop {{.*}}(split_8, split_1)
  expect_serial(few, out, [&](int row) {
    if (row % 5 == 4) return;
    const float* const first = a.data() + row * many;
    const auto larger = [](float left, float right) { return std::fmax(left, right); };
    const float most = std::reduce(first, first + many, NAN, larger);
    const float gap = std::transform_reduce(first, first + many, 0.0F, std::plus{},
                                            [=](float value) { return most - value; });
    for (int k = 0; k < many; ++k) out[row * many + k] = first[k] + gap;
  });

  expect_serial(few, out, [&](int row) {
    float sum = 0;
    for (int k = 0; k < many; ++k) sum += a[row * many + k] / 7;
    out[row] = sum;
  });

  expect_serial(few, out, [&](int row) {
    int odd = 0;
    // CHECK: GPUs split this loop {{.*}}(split_8, split_1)
    for (int k = 0; k < many; ++k) odd += static_cast<int>(a[row * many + k]) % 2;
    out[row] = static_cast<float>(odd);
  });
  return failures != 0 ? 1 : 0;
}
