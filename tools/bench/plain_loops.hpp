// Loops as people first write them. clkc, nvcc and OpenMP all compile this one text.
#pragma once

#include <cmath>
#include <cstdint>

#include "cuda_peers.hpp"

#ifdef __CUDACC__
#define BENCH_ITEM __device__
#else
#define BENCH_ITEM
#endif

namespace bench::plain {

template <class Floats>
struct product {
  int n;
  Floats a, b, out;

  BENCH_ITEM void operator()(int i, int j) const {
    float sum = 0;
    for (int k = 0; k < n; ++k) sum += a[i * n + k] * b[k * n + j];
    out[i * n + j] = sum;
  }
};

/// Between each row of `a` and each of `b`.
template <class Floats>
struct distances {
  int n;
  Floats a, b, out;

  BENCH_ITEM void operator()(int i, int j) const {
    float sum = 0;
    for (int k = 0; k < n; ++k) sum += std::fabs(a[i * n + k] - b[j * n + k]);
    out[i * n + j] = sum;
  }
};

/// Weighs each row of `a` by the first of `b`.
template <class Floats>
struct weighted_rows {
  int n;
  Floats a, b, out;

  BENCH_ITEM void operator()(int row) const {
    float sum = 0;
    for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k];
    out[row] = sum;
  }
};

/// Scales each row of `a` so that its exponentials add up to 1.
template <class Floats>
struct normalised_rows {
  int n;
  Floats a, b, out;

  BENCH_ITEM void operator()(int row) const {
    float total = 0;
    for (int k = 0; k < n; ++k) total += std::exp(a[row * n + k]);
    for (int k = 0; k < n; ++k) out[row * n + k] = std::exp(a[row * n + k]) / total;
  }
};

/// Leaves a border of zeroes.
template <class Floats>
struct window {
  int n;
  Floats a, b, out;
  int radius = 2;

  BENCH_ITEM void operator()(int y, int x) const {
    if (y < radius || x < radius || y >= n - radius || x >= n - radius) return;
    float sum = 0;
    for (int down = 0; down <= 2 * radius; ++down) {
      for (int across = 0; across <= 2 * radius; ++across)
        sum += b[down * 8 + across] * a[(y + down - radius) * n + x + across - radius];
    }
    out[y * n + x] = sum;
  }
};

template <class Floats, class Words>
struct sparse_rows {
  Words starts, columns;
  Floats values, x, out;

  BENCH_ITEM void operator()(int row) const {
    float sum = 0;
    for (auto k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * x[columns[k]];
    out[row] = sum;
  }
};

}  // namespace bench::plain

namespace bench::cuda {

/// A thread for each of `n`, or of `n` by `n`, indexes.
template <class Loop>
void run_plainly(int n, const Loop& loop);

// The vendor's libraries.
void product(int n, const floats& a, const floats& b, const floats& out);
void weighted_rows(int n, const floats& a, const floats& b, const floats& out);
void sparse_rows(const words& starts, const words& columns, const floats& values, const floats& x,
                 const floats& out);

}  // namespace bench::cuda
