// clkc accepts the reference's fragments with no warning, given the names that they leave out.
//
// RUN: rm -rf %t && mkdir %t && cd %t && awk -f %S/Inputs/fragments.awk %S/../../../docs/*.md
// RUN: %clkc %s --emit-cl all.cl -- %flags -I %t 2> messages || { cat messages; false; }
// RUN: ! grep . messages
// RUN: %clang -x cl -cl-std=CL1.2 -fsyntax-only all.cl
#include <clk/clk.hpp>
#include <cstdio>
#include <vector>

using floats = clk::buffer<float>;

struct blur {
  floats in, out;
  void operator()(int r, int c) const { out[r * 8 + c] = in[c]; }
};

CLK_KERNEL void saxpy(std::size_t i, float a, std::span<const float> x, std::span<float> y) {
  y[i] += a * x[i];
}

float twice(float value) { return 2 * value; }

void three_forms(std::size_t n, float a, floats x, floats y, floats in, floats out) {
  const int rows = 4, cols = 8;
#include "kernels.three_forms.inc"
}

void transpose(std::size_t rows, std::size_t cols, floats in, floats out) {
#include "work-groups.work_groups_and_atomics.inc"
}

void atomics(std::size_t n, floats x, clk::buffer<int> counts, int bin) {
#include "work-groups.atomics.inc"
}

void queries(floats x, float threshold, const std::vector<float>& host_vector) {
  const auto is_match = [](int value) { return value > 5; };
#include "queries.queries.inc"
}

void random_numbers(std::size_t n, unsigned seed, floats y) {
#include "queries.random_numbers.inc"
}

void printing(clk::buffer<int> to) {
  clk::parallel_for(4, [=](int i) {
#include "debugging.printf.inc"
  });
}
