// Race-free kernels in groups, most with barriers in loops.
#include <cmath>

#include "corpus.hpp"

RACE_FREE(fft_in_local_memory) {
  auto x = ramp(32);
  clk::parallel_for(clk::groups(16, 8), [=](clk::item<1> it) {
    CLK_LOCAL float s[16];
    const size_t t = it.local_id(), base = it.group_id() * 16;
    s[t] = x[base + t];
    s[t + 8] = x[base + t + 8];
    for (size_t half = 1; half < 16; half <<= 1) {
      it.barrier();
      const size_t low = 2 * t - (t & (half - 1));
      const float a = s[low], b = s[low + half];
      s[low] = a + b;
      s[low + half] = a - b;
    }
    x[base + t] = s[t];
    x[base + t + 8] = s[t + 8];
  });
}

RACE_FREE(work_efficient_scan) {
  auto x = ramp<int>(16);
  clk::parallel_for(clk::groups(8, 8), [=](clk::item<1> it) {
    CLK_LOCAL int s[16];
    const int t = it.local_id();
    s[2 * t] = x[2 * t];
    s[2 * t + 1] = x[2 * t + 1];
    int offset = 1;
    for (int d = 8; d > 0; d >>= 1) {
      it.barrier();
      if (t < d) s[offset * (2 * t + 2) - 1] += s[offset * (2 * t + 1) - 1];
      offset *= 2;
    }
    if (t == 0) s[15] = 0;
    for (int d = 1; d < 16; d *= 2) {
      offset >>= 1;
      it.barrier();
      if (t < d) {
        const int a = offset * (2 * t + 1) - 1, b = offset * (2 * t + 2) - 1;
        s[b] += std::exchange(s[a], s[b]);
      }
    }
    it.barrier();
    x[2 * t] = s[2 * t];
    x[2 * t + 1] = s[2 * t + 1];
  });
}

RACE_FREE(tree_with_its_barrier_first) {
  const size_t size = at_run_time(8);
  auto x = ramp(16), sums = ramp(2);
  const clk::local_buffer<float> s(size);
  clk::parallel_for(clk::groups(16, size), [=](clk::item<1> it) {
    const size_t t = it.local_id();
    s[t] = x[it.global_id()];
    for (size_t half = it.local_size() / 2; half > 0; half /= 2) {
      it.barrier();
      if (t < half) s[t] += s[t + half];
    }
    if (t == 0) sums[it.group_id()] = s[0];
  });
}

RACE_FREE(tree_that_leaves_the_last_pair) {
  auto x = ramp(16), sums = ramp(1);
  clk::parallel_for(clk::groups(16, 16), [=](clk::item<1> it) {
    CLK_LOCAL float s[16];
    const size_t t = it.local_id();
    s[t] = x[t];
    for (size_t half = 8; half > 1; half /= 2) {
      if (half == 8) it.barrier();
      if (t < half) s[t] += s[t + half];
      it.barrier();
    }
    if (t == 0) sums[0] = s[0] + s[1];
  });
}

RACE_FREE(cholesky_in_one_group) {
  auto a = ramp(16, 20);
  clk::parallel_for(clk::groups({4, 4}, {4, 4}), [=](clk::item<2> it) {
    CLK_LOCAL float s[4][5];
    const size_t r = it.local_id(0), c = it.local_id(1);
    s[r][c] = a[r * 4 + c];
    for (size_t k = 0; k < 4; ++k) {
      it.barrier();
      if (r == k && c == k) s[k][k] = std::sqrt(s[k][k]);
      it.barrier();
      if (c == k && r > k) s[r][k] /= s[k][k];
      it.barrier();
      if (c > k && r >= c) s[r][c] -= s[r][k] * s[c][k];
    }
    a[r * 4 + c] = s[r][c];
  });
}

RACE_FREE(transpose_several_rows_an_item) {
  const size_t n = at_run_time(16);
  auto in = ramp(n * n), out = ramp(n * n);
  clk::parallel_for(clk::groups({n / 4, n}, {2, 8}), [=](clk::item<2> it) {
    CLK_LOCAL float tile[8][9];
    const size_t y = it.local_id(0), x = it.local_id(1);
    const size_t top = it.group_id(0) * 8, left = it.group_id(1) * 8;
    for (size_t j = 0; j < 8; j += 2) tile[y + j][x] = in[(top + y + j) * n + left + x];
    it.barrier();
    for (size_t j = 0; j < 8; j += 2) out[(left + y + j) * n + top + x] = tile[x][y + j];
  });
}

RACE_FREE(tiles_fetched_a_round_ahead) {
  const size_t tiles = at_run_time(3);
  auto in = ramp(8 * tiles), out = ramp(8);
  clk::parallel_for(clk::groups(8, 8), [=](clk::item<1> it) {
    CLK_LOCAL float s[2][8];
    const size_t t = it.local_id();
    float sum = 0;
    s[0][t] = in[t];
    for (size_t k = 0; k + 1 < tiles; ++k) {
      it.barrier();
      s[(k + 1) % 2][t] = in[(k + 1) * 8 + t];
      for (size_t j = 0; j < 8; ++j) sum += s[k % 2][j];
    }
    it.barrier();
    for (size_t j = 0; j < 8; ++j) sum += s[(tiles - 1) % 2][j];
    out[t] = sum;
  });
}

RACE_FREE(softmax_of_a_row_in_each_group) {
  const size_t rows = at_run_time(2), cols = at_run_time(11);
  auto m = ramp(rows * cols);
  clk::parallel_for(clk::groups(rows * 4, 4), [=](clk::item<1> it) {
    const std::span row = std::span(m).subspan(it.group_id() * cols, cols);
    float sum = 0;
    for (size_t c = it.local_id(); c < cols; c += it.local_size()) sum += row[c] = std::exp(row[c]);
    sum = it.reduce(sum);
    for (size_t c = it.local_id(); c < cols; c += it.local_size()) row[c] /= sum;
  });
}

RACE_FREE(halo_loaded_by_the_first_items) {
  const int radius = at_run_time(2), n = at_run_time(16);
  auto in = ramp(n + 2 * radius), out = ramp(n);
  const clk::local_buffer<float> s(8 + 2 * radius);
  clk::parallel_for(clk::groups(n, 8), [=](clk::item<1> it) {
    const int t = it.local_id(), i = it.global_id();
    s[t + radius] = in[i + radius];
    if (t < radius) {
      s[t] = in[i];
      s[t + radius + 8] = in[i + radius + 8];
    }
    it.barrier();
    out[i] = s[t] + s[t + 2 * radius];
  });
}

RACE_FREE(last_barrier_skipped) {
  const int rounds = at_run_time(3);
  auto x = ramp(24);
  clk::parallel_for(clk::groups(8, 8), [=](clk::item<1> it) {
    CLK_LOCAL float s[8];
    const size_t t = it.local_id();
    float sum = 0;
    for (int round = 0; round < rounds; ++round) {
      s[t] = x[round * 8 + t];
      it.barrier();
      sum += s[7 - t];
      if (round + 1 < rounds) it.barrier();
    }
    x[t] = sum + s[t ^ 1];
  });
}

RACE_FREE(pointers_swapped_each_round) {
  const int rounds = at_run_time(3);
  auto x = ramp(8);
  clk::parallel_for(clk::groups(8, 8), [=](clk::item<1> it) {
    CLK_LOCAL float a[8], b[8];
    float *from = a, *to = b;
    const size_t t = it.local_id();
    a[t] = x[t];
    for (int round = 0; round < rounds; ++round) {
      it.barrier();
      to[t] = from[7 - t];
      std::swap(from, to);
    }
    x[t] = from[t] + to[7 - t];
  });
}
