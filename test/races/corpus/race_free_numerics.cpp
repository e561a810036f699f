// Race-free linear algebra, transforms, sorts and scans.
#include <cmath>

#include "corpus.hpp"

RACE_FREE(scale_the_pivot_column) {
  const int n = at_run_time(5), k = at_run_time(1);
  auto a = ramp(n * n);
  clk::parallel_for(n - k - 1, [=](int i) { a[(k + 1 + i) * n + k] /= a[k * n + k]; });
}

RACE_FREE(gauss_jordan_by_rows) {
  const int n = at_run_time(5), k = at_run_time(1);
  auto a = ramp(n * n);
  clk::parallel_for(n, [=](int r) {
    if (r == k) return;
    const float factor = a[r * n + k] / a[k * n + k];
    for (int c = k; c < n; ++c) a[r * n + c] -= factor * a[k * n + c];
  });
}

RACE_FREE(swap_two_rows) {
  const int n = at_run_time(5), k = at_run_time(1), pivot = at_run_time(3);
  auto a = ramp(n * n);
  clk::parallel_for(n, [=](int c) { std::swap(a[k * n + c], a[pivot * n + c]); });
}

RACE_FREE(cholesky_trailing_update) {
  const int n = at_run_time(5), k = at_run_time(1);
  auto a = ramp(n * n);
  clk::parallel_for({n, n}, [=](int r, int c) {
    if (c > k && r >= c) a[r * n + c] -= a[r * n + k] * a[c * n + k];
  });
}

RACE_FREE(back_substitution_step) {
  const int n = at_run_time(5);
  auto u = ramp(n * n), b = ramp(n);
  for (int k = n - 1; k > 0; --k) clk::parallel_for(k, [=](int i) { b[i] -= u[i * n + k] * b[k]; });
}

RACE_FREE(mirror_the_lower_triangle) {
  const int n = at_run_time(5);
  auto a = ramp(n * n);
  clk::parallel_for(n, [=](int r) {
    for (int c = 0; c < r; ++c) a[c * n + r] = a[r * n + c];
  });
}

RACE_FREE(distances_in_condensed_form) {
  const int n = at_run_time(5);
  auto x = ramp(n), d = ramp(n * (n - 1) / 2);
  clk::parallel_for(n, [=](int i) {
    for (int j = i + 1; j < n; ++j) d[n * i - i * (i + 1) / 2 + j - i - 1] = x[i] * x[j];
  });
}

RACE_FREE(knapsack_row) {
  const int capacity = at_run_time(9), item = at_run_time(1), weight = at_run_time(3);
  auto best = ramp<int>(3 * (capacity + 1));
  clk::parallel_for(capacity + 1, [=](int c) {
    const int* before = &best[(item - 1) * (capacity + 1)];
    best[item * (capacity + 1) + c] =
        c < weight ? before[c] : std::max(before[c], before[c - weight] + 5);
  });
}

RACE_FREE(diagonal_of_an_interval_table) {
  const int n = at_run_time(6), length = at_run_time(3);
  auto cost = ramp(n * n);
  clk::parallel_for(n - length, [=](int i) {
    const int j = i + length;
    float best = 1e9;
    for (int k = i; k < j; ++k) best = std::min(best, cost[i * n + k] + cost[(k + 1) * n + j]);
    cost[i * n + j] = best;
  });
}

RACE_FREE(cyclic_reduction_step) {
  const int n = at_run_time(15), stride = at_run_time(2);
  auto d = ramp(n);
  clk::parallel_for(n / (2 * stride), [=](int t) {
    const int i = 2 * stride * (t + 1) - 1;
    d[i] -= d[i - stride] + d[i + stride];
  });
}

RACE_FREE(hadamard_step_by_bit) {
  const unsigned bit = at_run_time(2);
  auto x = ramp(16);
  clk::parallel_for(x.size(), [=](unsigned i) {
    if (i >> bit & 1) return;
    const float a = x[i], b = x[i + (1U << bit)];
    x[i] = a + b;
    x[i + (1U << bit)] = a - b;
  });
}

RACE_FREE(butterflies_by_block_and_offset) {
  const int n = at_run_time(16), length = at_run_time(4);
  auto x = ramp(n);
  clk::parallel_for({n / length, length / 2}, [=](int block, int k) {
    const int low = block * length + k, high = low + length / 2;
    const float t = x[high] * std::cos(k * 6.28F / length);
    x[high] = x[low] - t;
    x[low] += t;
  });
}

RACE_FREE(radix_four_stockham_pass) {
  const int n = at_run_time(16), p = at_run_time(4);
  auto in = ramp(n), out = ramp(n);
  clk::parallel_for(n / 4, [=](int i) {
    const int k = i & (p - 1), j = ((i - k) << 2) + k;
    for (int r = 0; r < 4; ++r) out[j + r * p] = in[i + r * n / 4];
  });
}

RACE_FREE(shell_sort_pass) {
  const int gap = at_run_time(3);
  auto x = indexes(16, 16);
  clk::parallel_for(gap, [=](int first) {
    for (int i = first + gap; i < 16; i += gap) {
      for (int j = i; j >= gap && x[j - gap] > x[j]; j -= gap) std::swap(x[j - gap], x[j]);
    }
  });
}

RACE_FREE(chunks_rounded_up) {
  const size_t n = at_run_time(30), workers = at_run_time(4);
  auto x = ramp(n);
  clk::parallel_for(workers, [=](size_t t) {
    const size_t chunk = (n + workers - 1) / workers, end = std::min(n, (t + 1) * chunk);
    for (size_t i = t * chunk + 1; i < end; ++i) x[i] += x[i - 1];
  });
}
