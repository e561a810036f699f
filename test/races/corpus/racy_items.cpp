// Racy kernels launched without work-groups.
#include "corpus.hpp"

RACY(scatter_convolution) {
  const int h = at_run_time(6), w = at_run_time(8);
  auto a = ramp(h * w), dest = ramp(h * w);
  clk::parallel_for({h, w}, [=](int y, int x) {
    for (int d = -1; d <= 1; ++d) {
      if (x + d >= 0 && x + d < w) dest[y * w + x + d] += a[y * w + x] / 3;
    }
  });
}

RACY(scatter_convolution_of_any_radius) {
  const int h = at_run_time(6), w = at_run_time(8), r = at_run_time(1);
  auto a = ramp(h * w), dest = ramp(h * w);
  clk::parallel_for({h, w}, [=](int y, int x) {
    for (int dy = -r; dy <= r; ++dy) {
      for (int dx = -r; dx <= r; ++dx) {
        const int v = y + dy, u = x + dx;
        if (v < 0 || v >= h || u < 0 || u >= w) continue;
        dest[v * w + u] += a[y * w + x];
      }
    }
  });
}

RACY(sum_into_one_element) {
  auto x = ramp(32), total = ramp(1);
  clk::parallel_for(x.size(), [=](size_t i) { total[0] += x[i]; });
}

RACY(guarded_maximum) {
  auto x = ramp(32), best = ramp(1, 0);
  clk::parallel_for(x.size(), [=](size_t i) {
    if (x[i] > best[0]) best[0] = x[i];
  });
}

RACY(count_matches) {
  auto x = ramp(32);
  clk::buffer<int> count(1);
  clk::parallel_for(32, [=](int i) {
    if (x[i] > 4) ++count[0];
  });
}

RACY(append_without_atomic) {
  auto x = ramp(32), out = ramp(32);
  clk::buffer<int> count(1);
  clk::parallel_for(x.size(), [=](size_t i) {
    if (x[i] > 4) out[count[0]++] = x[i];
  });
}

RACY(prefix_sum_in_place) {
  auto x = ramp(32);
  clk::parallel_for(x.size(), [=](size_t i) {
    if (i > 0) x[i] += x[i - 1];
  });
}

RACY(shift_left_in_place) {
  std::vector<int> v{1, 2, 3, 4, 5, 6, 7, 8};
  clk::parallel_for(v.size() - 1, [&](size_t i) { v[i] = v[i + 1]; });
}

RACY(reverse_in_place) {
  const int n = at_run_time(32);
  auto x = ramp(n);
  clk::parallel_for(n, [=](int i) { x[i] = x[n - 1 - i]; });
}

RACY(swap_every_pair_twice) {
  auto x = ramp(32);
  clk::parallel_for(x.size(), [=](size_t i) { std::swap(x[i], x[x.size() - 1 - i]); });
}

RACY(transpose_in_place) {
  const size_t n = at_run_time(6);
  auto m = ramp(n * n);
  clk::parallel_for({n, n}, [=](size_t r, size_t c) { m[r * n + c] = m[c * n + r]; });
}

RACY(jacobi_in_place) {
  const int h = at_run_time(6), w = at_run_time(8);
  auto u = ramp(h * w);
  clk::parallel_for({h, w}, [=](int y, int x) {
    if (y == 0 || x == 0 || y == h - 1 || x == w - 1) return;
    const int p = y * w + x;
    u[p] = (u[p - 1] + u[p + 1] + u[p - w] + u[p + w]) / 4;
  });
}

RACY(vertical_blur_in_place) {
  const size_t h = at_run_time(6), w = at_run_time(8);
  auto u = ramp(h * w);
  clk::parallel_for({h - 1, w}, [=](size_t y, size_t x) {
    u[y * w + x] = (u[y * w + x] + u[(y + 1) * w + x]) / 2;
  });
}

RACY(row_sums_over_two_dimensions) {
  const size_t rows = at_run_time(4), cols = at_run_time(8);
  auto m = ramp(rows * cols), sums = ramp(rows);
  clk::parallel_for({rows, cols}, [=](size_t r, size_t c) { sums[r] += m[r * cols + c]; });
}

RACY(column_sums_by_row) {
  const int rows = at_run_time(4), cols = at_run_time(8);
  auto m = ramp(rows * cols), sums = ramp(cols);
  clk::parallel_for(rows, [=](int r) {
    for (int c = 0; c < cols; ++c) sums[c] += m[r * cols + c];
  });
}

RACY(matmul_over_three_dimensions) {
  const int n = at_run_time(4);
  auto a = ramp(n * n), b = ramp(n * n), c = ramp(n * n);
  clk::parallel_for({n, n, n},
                    [=](int i, int j, int k) { c[i * n + j] += a[i * n + k] * b[k * n + j]; });
}

RACY(downsample_by_scatter) {
  auto in = ramp(32), out = ramp(16);
  clk::parallel_for(in.size(), [=](size_t i) { out[i / 2] += in[i]; });
}

RACY(fold_by_remainder) {
  auto in = ramp(64), out = ramp(8);
  clk::parallel_for(in.size(), [=](size_t i) { out[i % 8] += in[i]; });
}

RACY(pack_bits) {
  auto x = ramp(64);
  clk::buffer<std::uint32_t> words(2);
  clk::parallel_for(64, [=](unsigned i) {
    if (x[i] > 3) words[i >> 5] |= 1U << (i & 31);
  });
}

RACY(forgotten_width) {
  auto in = ramp(32), out = ramp(32);
  clk::parallel_for({4, 8}, [=](int y, int x) { out[y + x] = in[y * 8 + x]; });
}

RACY(height_used_as_width) {
  constexpr int height = 4, width = 8;
  auto in = ramp(32), out = ramp(32);
  clk::parallel_for({height, width},
                    [=](int y, int x) { out[y * height + x] = in[y * width + x]; });
}

RACY(four_channels_three_apart) {
  auto gray = ramp(16), rgba = ramp(64);
  clk::parallel_for(gray.size(), [=](size_t i) {
    for (size_t c = 0; c < 4; ++c) rgba[3 * i + c] = gray[i];
  });
}

RACY(chunk_one_too_long) {
  const int chunk = at_run_time(4);
  auto x = ramp(40);
  clk::parallel_for(8, [=](int t) {
    for (int k = t * chunk; k <= (t + 1) * chunk; ++k) x[k] *= 2;
  });
}

RACY(shared_scratch) {
  auto in = ramp(64), out = ramp(16), scratch = ramp(4);
  clk::parallel_for(out.size(), [=](size_t i) {
    for (size_t k = 0; k < 4; ++k) scratch[k] = in[4 * i + k];
    out[i] = scratch[0] * scratch[3] - scratch[1] * scratch[2];
  });
}

RACY(symmetric_forces) {
  const int n = at_run_time(8);
  auto position = ramp(n), force = ramp(n);
  clk::parallel_for(n, [=](int i) {
    for (int j = i + 1; j < n; ++j) {
      const float pull = position[j] - position[i];
      force[i] += pull;
      force[j] -= pull;
    }
  });
}

struct Body {
  float position, velocity;
};

RACY(move_bodies_while_others_look) {
  clk::buffer<Body> bodies(std::vector<Body>{{1, 2}, {3, 4}, {5, 6}, {7, 8}});
  clk::parallel_for(bodies.size(), [=](size_t i) {
    float pull = 0;
    for (const Body& other : bodies) pull += other.position - bodies[i].position;
    bodies[i].velocity += pull;
    bodies[i].position += bodies[i].velocity;
  });
}

static void deposit(std::span<float> grid, size_t cell, float mass) {
  grid[cell] += mass / 2;
  grid[cell + 1] += mass / 2;
}

RACY(scatter_in_a_helper) {
  auto mass = ramp(16), grid = ramp(17);
  clk::parallel_for(mass.size(), [=](size_t i) { deposit(grid, i, mass[i]); });
}

struct Image {
  clk::buffer<float> pixels;
  int width;
  [[nodiscard]] float& at(int y, int x) const { return pixels[y * width + x]; }
};

RACY(smear_through_an_accessor) {
  const Image image{ramp(32), at_run_time(8)};
  clk::parallel_for({4, image.width - 1},
                    [=](int y, int x) { image.at(y, x + 1) += image.at(y, x); });
}

CLK_KERNEL void dot(size_t i, std::span<const float> x, std::span<const float> y,
                    std::span<float> result) {
  result[0] += x[i] * y[i];
}

RACY(named_dot_product) {
  auto x = ramp(16), y = ramp(16), result = ramp(1);
  clk::launch<dot>(x.size(), x, y, result);
}

CLK_KERNEL void add_to_row(int row, int column, std::span<float> sums) { sums[row] += column + 1; }

RACY(named_kernel_at_rank_two) {
  auto sums = ramp(4);
  clk::launch<add_to_row>({4, 4}, sums);
}

RACY(histogram) {
  auto values = indexes(32, 8);
  clk::buffer<int> bins(8);
  clk::parallel_for(values.size(), [=](size_t i) { bins[values[i]]++; });
}

RACY(histogram_of_floats) {
  auto values = ramp(32);
  std::vector<int> bins(8);
  clk::parallel_for(values.size(), [&](size_t i) {
    const int bin = std::min(static_cast<int>(values[i] / 4), 7);
    bins[bin] += 1;
  });
}

RACY(transposed_sparse_product) {
  auto columns = indexes(32, 8);
  auto values = ramp(32), x = ramp(8), y = ramp(8);
  clk::buffer<int> starts(std::vector{0, 4, 8, 12, 16, 20, 24, 28, 32});
  clk::parallel_for(8, [=](int row) {
    for (int k = starts[row]; k < starts[row + 1]; ++k) y[columns[k]] += values[k] * x[row];
  });
}

RACY(scatter_through_repeated_indexes) {
  auto to = indexes(32, 8);
  auto in = ramp(32), out = ramp(8);
  clk::parallel_for(in.size(), [=](size_t i) { out[to[i]] = in[i]; });
}

RACY(pointer_jumping_in_place) {
  auto parent = indexes(32, 8);
  clk::parallel_for(32, [=](size_t i) { parent[i] = parent[parent[i]]; });
}

RACY(permuted_in_place) {
  auto from = indexes(32, 8);
  auto x = ramp(32);
  clk::parallel_for(x.size(), [=](size_t i) { x[i] = x[from[i]]; });
}

RACY(cleared_in_the_same_launch) {
  auto x = ramp<int>(16), total = ramp<int>(1);
  clk::parallel_for(x.size(), [=](size_t i) {
    if (i == 0) total[0] = 0;
    clk::atomic_ref(total[0]) += x[i];
  });
}

RACY(normalise_by_the_first) {
  auto x = ramp(16, 2);
  clk::parallel_for(x.size(), [=](size_t i) { x[i] /= x[0]; });
}

RACY(bubble_step_without_parity) {
  auto x = indexes(16, 16);
  clk::parallel_for(x.size() - 1, [=](size_t i) {
    if (x[i] > x[i + 1]) std::swap(x[i], x[i + 1]);
  });
}

RACY(rotate_in_place) {
  const int n = at_run_time(16);
  auto x = ramp(n);
  clk::parallel_for(n, [=](int i) { x[(i + 1) % n] = x[i]; });
}

struct Totals {
  float sum;
  int count;
};

RACY(totals_in_a_struct) {
  auto x = ramp(16);
  clk::buffer<Totals> totals(1);
  clk::parallel_for(x.size(), [=](size_t i) {
    Totals& all = totals[0];
    all.sum += x[i];
    all.count += 1;
  });
}

RACY(overlapping_windows) {
  auto out = ramp(40), window = ramp(8);
  clk::parallel_for(8, [=](size_t frame) {
    float* to = out.data() + frame * 4;
    for (float weight : window) *to++ += weight;
  });
}

class Diffusion {
 public:
  void step() {
    clk::parallel_for(cells_.size() - 2,
                      [this](size_t i) { cells_[i + 1] += rate_ * (cells_[i] - cells_[i + 2]); });
  }

 private:
  std::vector<float> cells_{1, 4, 9, 16, 25, 36};
  float rate_ = 0.25F;
};

RACY(member_function) { Diffusion().step(); }

RACY(scan_step_in_place) {
  const size_t offset = at_run_time(2);
  auto x = ramp(16);
  clk::parallel_for(x.size(), [=](size_t i) {
    if (i >= offset) x[i] += x[i - offset];
  });
}
