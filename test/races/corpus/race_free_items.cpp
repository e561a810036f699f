// Race-free kernels launched without work-groups.
#include "corpus.hpp"

RACE_FREE(saxpy) {
  auto x = ramp(16), y = ramp(16);
  clk::parallel_for(x.size(), [=](size_t i) { y[i] += 2 * x[i]; });
}

RACE_FREE(gather_convolution) {
  const int h = at_run_time(6), w = at_run_time(8);
  auto a = ramp(h * w), dest = ramp(h * w);
  clk::parallel_for({h, w}, [=](int y, int x) {
    for (int d = -1; d <= 1; ++d) {
      if (x + d >= 0 && x + d < w) dest[y * w + x] += a[y * w + x + d] / 3;
    }
  });
}

RACE_FREE(atomic_scatter_convolution) {
  const int h = at_run_time(6), w = at_run_time(8);
  auto a = ramp<int>(h * w), dest = ramp<int>(h * w);
  clk::parallel_for({h, w}, [=](int y, int x) {
    for (int d = -1; d <= 1; ++d) {
      if (x + d >= 0 && x + d < w) clk::atomic_ref(dest[y * w + x + d]) += a[y * w + x];
    }
  });
}

RACE_FREE(unknown_stride) {
  const int stride = at_run_time(3);
  auto y = ramp(48);
  clk::parallel_for(16, [=](int i) { y[i * stride] += 1; });
}

RACE_FREE(unknown_pitch) {
  const size_t h = at_run_time(4), w = at_run_time(6), pitch = at_run_time(8);
  auto image = ramp(h * pitch);
  clk::parallel_for({h, w}, [=](size_t y, size_t x) { image[y * pitch + x] *= 2; });
}

RACE_FREE(unknown_strides_in_both_dimensions) {
  const int row = at_run_time(1), column = at_run_time(4);
  auto m = ramp(24);
  clk::parallel_for({4, 6}, [=](int r, int c) { m[r * row + c * column] += 1; });
}

RACE_FREE(copy_to_unknown_offset) {
  const size_t n = at_run_time(8), offset = at_run_time(8);
  auto x = ramp(16);
  clk::parallel_for(n, [=](size_t i) { x[offset + i] = x[i]; });
}

RACE_FREE(one_item) {
  auto x = ramp(16), total = ramp(1);
  clk::parallel_for(1, [=](int) {
    for (float value : x) total[0] += value;
  });
}

RACE_FREE(one_row) {
  auto x = ramp(16);
  clk::parallel_for({1, 16}, [=](int, int c) { x[c] += 1; });
}

RACE_FREE(first_item_writes) {
  auto x = ramp(16), size = ramp(1);
  clk::parallel_for(x.size(), [=](size_t i) {
    x[i] *= 2;
    if (i == 0) size[0] += x.size();
  });
}

RACE_FREE(store_of_one_constant) {
  auto x = ramp(16);
  clk::buffer<int> found(1);
  clk::parallel_for(x.size(), [=](size_t i) {
    if (x[i] > 3) found[0] = 1;
  });
}

RACE_FREE(sieve) {
  const int n = at_run_time(64);
  clk::buffer<char> composite(n);
  clk::parallel_for(6, [=](int i) {
    const int factor = i + 2;
    for (int k = factor * factor; k < n; k += factor) composite[k] = 1;
  });
}

RACE_FREE(scatter_through_permutation) {
  auto to = indexes(16, 16);
  auto in = ramp(16), out = ramp(16);
  clk::parallel_for(in.size(), [=](size_t i) { out[to[i]] = in[i]; });
}

RACE_FREE(vouched_update_through_permutation) {
  auto to = indexes(16, 16);
  auto in = ramp(16), out = ramp(16);
  clk::parallel_for(in.size(), [=](size_t i) { clk::race_free(out[to[i]]) += in[i]; });
}

RACE_FREE(red_black) {
  const int h = at_run_time(6), w = at_run_time(8), colour = at_run_time(1);
  auto u = ramp(h * w);
  clk::parallel_for({h, w}, [=](int y, int x) {
    if (y == 0 || x == 0 || y == h - 1 || x == w - 1 || (x + y) % 2 != colour) return;
    const int p = y * w + x;
    u[p] = (u[p - 1] + u[p + 1] + u[p - w] + u[p + w]) / 4;
  });
}

RACE_FREE(red_black_over_half_the_columns) {
  const size_t n = at_run_time(8), colour = at_run_time(0);
  auto u = ramp(n * n);
  clk::parallel_for({n - 2, n / 2 - 1}, [=](size_t row, size_t half) {
    const size_t y = row + 1, x = 1 + 2 * half + ((y + colour) & 1);
    u[y * n + x] = u[y * n + x - 1] + u[y * n + x + 1] + u[(y - 1) * n + x] + u[(y + 1) * n + x];
  });
}

RACE_FREE(bitonic_step) {
  auto x = indexes(16, 16);
  for (unsigned k = 2; k <= 16; k *= 2) {
    for (unsigned j = k / 2; j > 0; j /= 2) {
      clk::parallel_for(16, [=](unsigned i) {
        const unsigned partner = i ^ j;
        if (partner > i && (x[i] > x[partner]) == ((i & k) == 0)) std::swap(x[i], x[partner]);
      });
    }
  }
}

RACE_FREE(odd_even_step) {
  const size_t phase = at_run_time(1);
  auto x = indexes(16, 16);
  clk::parallel_for(x.size() / 2, [=](size_t pair) {
    const size_t i = 2 * pair + phase;
    if (i + 1 < x.size() && x[i] > x[i + 1]) std::swap(x[i], x[i + 1]);
  });
}

RACE_FREE(tree_of_launches) {
  auto x = ramp(16);
  for (size_t half = 8; half > 0; half /= 2) {
    clk::parallel_for(half, [=](size_t i) { x[i] += x[i + half]; });
  }
}

RACE_FREE(interleaved_tree_of_launches) {
  auto x = ramp(16);
  for (int step = 1; step < 16; step *= 2) {
    clk::parallel_for(16, [=](int i) {
      if (i % (2 * step) == 0) x[i] += x[i + step];
    });
  }
}

RACE_FREE(butterfly) {
  const size_t half = at_run_time(4);
  auto x = ramp(16);
  clk::parallel_for(8, [=](size_t t) {
    const size_t low = t / half * 2 * half + t % half, high = low + half;
    const float a = x[low], b = x[high];
    x[low] = a + b;
    x[high] = a - b;
  });
}

RACE_FREE(reverse_by_halves) {
  const size_t n = at_run_time(15);
  auto x = ramp(n);
  clk::parallel_for(n / 2, [=](size_t i) { std::swap(x[i], x[n - 1 - i]); });
}

RACE_FREE(reverse_by_halves_of_size) {
  std::vector<int> v{1, 2, 3, 4, 5, 6, 7};
  clk::parallel_for(v.size() / 2, [&](size_t i) { std::swap(v[i], v[v.size() - 1 - i]); });
}

RACE_FREE(transpose_one_triangle) {
  const int n = at_run_time(6);
  auto m = ramp(n * n);
  clk::parallel_for({n, n}, [=](int r, int c) {
    if (r < c) std::swap(m[r * n + c], m[c * n + r]);
  });
}

RACE_FREE(chunks) {
  const int n = at_run_time(30), chunk = at_run_time(4);
  auto x = ramp(n);
  clk::parallel_for((n + chunk - 1) / chunk, [=](int t) {
    for (int k = t * chunk; k < std::min(n, (t + 1) * chunk); ++k) x[k] *= 2;
  });
}

RACE_FREE(stride_of_the_whole_launch) {
  const size_t threads = at_run_time(8);
  auto x = ramp(30);
  clk::parallel_for(threads, [=](size_t t) {
    for (size_t k = t; k < x.size(); k += threads) x[k] += 1;
  });
}

RACE_FREE(prefix_sum_of_each_row) {
  const int rows = at_run_time(4), cols = at_run_time(8);
  auto m = ramp(rows * cols);
  clk::parallel_for(rows, [=](int r) {
    for (int c = 1; c < cols; ++c) m[r * cols + c] += m[r * cols + c - 1];
  });
}

RACE_FREE(prefix_sum_of_each_column) {
  const int rows = at_run_time(4), cols = at_run_time(8);
  auto m = ramp(rows * cols);
  clk::parallel_for(cols, [=](int c) {
    for (int r = 1; r < rows; ++r) m[r * cols + c] += m[(r - 1) * cols + c];
  });
}

RACE_FREE(segments_from_memory) {
  auto values = ramp(12);
  clk::buffer<int> starts(std::vector{0, 3, 3, 8, 12});
  clk::parallel_for(4, [=](int row) {
    for (int k = starts[row]; k < starts[row + 1]; ++k) values[k] *= 2;
  });
}

RACE_FREE(append_with_atomic) {
  auto x = ramp(16), out = ramp(16);
  clk::buffer<int> count(1);
  clk::parallel_for(x.size(), [=](size_t i) {
    if (x[i] > 4) out[clk::atomic_ref(count[0])++] = x[i];
  });
}

struct Particle {
  float position, velocity;
};

RACE_FREE(read_one_member_write_another) {
  clk::buffer<Particle> all(std::vector<Particle>{{1, 2}, {3, 4}, {5, 6}, {7, 8}});
  clk::parallel_for(all.size(), [=](size_t i) {
    for (const Particle& other : all) all[i].velocity += other.position - all[i].position;
  });
}

RACE_FREE(elimination_step) {
  const int n = at_run_time(5), k = at_run_time(1);
  auto m = ramp(n * n);
  clk::parallel_for({n - k - 1, n - k - 1}, [=](int i, int j) {
    const int r = k + 1 + i, c = k + 1 + j;
    m[r * n + c] -= m[r * n + k] * m[k * n + c];
  });
}

RACE_FREE(wavefront) {
  const int n = at_run_time(8), diagonal = at_run_time(6);
  auto cost = ramp(n * n);
  clk::parallel_for(diagonal - 1, [=](int t) {
    const int r = t + 1, c = diagonal - r;
    cost[r * n + c] = std::min(cost[(r - 1) * n + c], cost[r * n + c - 1]) + 1;
  });
}

RACE_FREE(double_buffer_in_one_array) {
  const size_t n = at_run_time(8), now = at_run_time(1);
  auto u = ramp(2 * n);
  clk::parallel_for(
      n - 2, [=](size_t i) { u[(1 - now) * n + i + 1] = u[now * n + i] + u[now * n + i + 2]; });
}

RACE_FREE(flat_index_taken_apart) {
  const int h = at_run_time(4), w = at_run_time(6);
  auto in = ramp(h * w), out = ramp(h * w);
  clk::parallel_for(h * w, [=](int i) { out[i % w * h + i / w] = in[i]; });
}

static void scale_row(std::span<float> row, float factor) {
  for (float& value : row) value *= factor;
}

RACE_FREE(subspan_for_each_row) {
  const size_t w = at_run_time(6);
  auto m = ramp(4 * w);
  clk::parallel_for(4, [=](size_t r) { scale_row(std::span<float>(m).subspan(r * w, w), 2); });
}

CLK_KERNEL void add_constant(int i, int constant, std::span<float> x) { x[i] += constant; }

RACE_FREE(named_kernel_at_rank_one) {
  auto x = ramp(16);
  clk::launch<add_constant>(16, 3, x);
}

CLK_KERNEL void bump(size_t, std::span<int> counter) { ++counter[0]; }

RACE_FREE(named_kernel_with_one_item) {
  auto counter = ramp<int>(1);
  clk::launch<bump>(1, counter);
}

RACE_FREE(fold_upper_half_of_constant_size) {
  auto x = ramp(32);
  clk::parallel_for(16, [=](int i) { x[i] += x[i + 16]; });
}

RACE_FREE(ghost_cells) {
  const int n = at_run_time(6);
  auto u = ramp(n * n);
  clk::parallel_for(n, [=](int y) {
    u[y * n] = u[y * n + n - 2];
    u[y * n + n - 1] = u[y * n + 1];
  });
}

RACE_FREE(halo_filled_from_the_interior) {
  auto from = indexes(8, 8);
  auto x = ramp(32);
  clk::parallel_for(8, [=](size_t i) { x[i] = x[8 + from[i]]; });
  clk::parallel_for(8, [=](size_t i) { x[24 + i] += x[from[i]]; });
}
