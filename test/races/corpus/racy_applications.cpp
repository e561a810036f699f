// Mistakes in image, signal, particle and linear algebra kernels.
#include <cmath>

#include "corpus.hpp"

RACY(blur_packed_rgb_in_place) {
  auto rgb = ramp(48);
  clk::parallel_for(rgb.size() - 3, [=](size_t i) { rgb[i] = (rgb[i] + rgb[i + 3]) / 2; });
}

RACY(png_filter_in_place) {
  const int w = at_run_time(4), h = at_run_time(3);
  auto bytes = ramp(4 * w * h);
  clk::parallel_for({h, 4 * w}, [=](int y, int x) {
    if (x >= 4) bytes[y * 4 * w + x] += bytes[y * 4 * w + x - 4];
  });
}

RACY(vertical_gradient_of_a_flat_launch) {
  const int w = at_run_time(4), h = at_run_time(5);
  auto image = ramp(w * h);
  clk::parallel_for(w * (h - 1), [=](int i) { image[i] = image[i + w] - image[i]; });
}

RACY(scroll_up_in_place) {
  const int w = at_run_time(4), h = at_run_time(12);
  auto screen = ramp(w * h);
  clk::parallel_for({h - 8, w}, [=](int y, int x) { screen[y * w + x] = screen[(y + 3) * w + x]; });
}

RACY(dilated_stencil_in_place) {
  const int w = at_run_time(8), h = at_run_time(8);
  auto u = ramp(w * h);
  clk::parallel_for({h, w}, [=](int y, int x) {
    if (x < 2 || x >= w - 2) return;
    u[y * w + x] += u[y * w + x - 2] + u[y * w + x + 2];
  });
}

RACY(echo_in_place) {
  auto sound = ramp(300);
  clk::parallel_for(sound.size(), [=](size_t i) {
    if (i >= 100) sound[i] += sound[i - 100] / 2;
  });
}

RACY(rgba_to_rgb_in_place) {
  auto bytes = ramp(64);
  clk::parallel_for(bytes.size() / 4, [=](size_t p) {
    for (size_t c = 0; c < 3; ++c) bytes[3 * p + c] = bytes[4 * p + c];
  });
}

RACY(decimate_in_place) {
  auto x = ramp(32);
  clk::parallel_for(x.size() / 2, [=](size_t i) { x[i] = x[2 * i] + x[2 * i + 1]; });
}

RACY(channel_forgotten_in_the_output) {
  const int w = at_run_time(4), h = at_run_time(3);
  auto in = ramp(3 * w * h), out = ramp(3 * w * h);
  clk::parallel_for({h, w, 3},
                    [=](int y, int x, int c) { out[(y * w + x) * 3] = in[(y * w + x) * 3 + c]; });
}

RACY(error_diffusion) {
  const int w = at_run_time(6), h = at_run_time(4);
  auto image = ramp(w * h);
  clk::parallel_for({h - 1, w - 1}, [=](int y, int x) {
    const float error = std::fmod(image[y * w + x], 8.0F);
    image[y * w + x + 1] += error * 7 / 16;
    image[(y + 1) * w + x] += error * 5 / 16;
  });
}

RACY(flip_over_the_whole_height) {
  const int w = at_run_time(4), h = at_run_time(6);
  auto image = ramp(w * h);
  clk::parallel_for({h, w},
                    [=](int y, int x) { std::swap(image[y * w + x], image[(h - 1 - y) * w + x]); });
}

struct Field {
  clk::buffer<float> cells;
  int width;

  float& operator()(int y, int x) const { return cells[y * width + x]; }
};

struct Relax {
  Field u;

  void operator()(int y, int x) const { u(y + 1, x + 1) = (u(y, x + 1) + u(y + 2, x + 1)) / 3; }
};

RACY(function_object_relaxes_in_place) {
  const int n = at_run_time(6);
  clk::parallel_for({n - 2, n - 2}, Relax{{ramp(n * n), n}});
}

RACY(red_black_with_diagonals) {
  const int n = at_run_time(6);
  auto u = ramp(n * n);
  clk::parallel_for({n - 1, n - 1}, [=](int y, int x) {
    if ((x + y) % 2 == 0) u[y * n + x] += u[y * n + x + 1] + u[(y + 1) * n + x + 1];
  });
}

RACY(pivot_row_scaled_with_its_pivot) {
  const int n = at_run_time(5), k = at_run_time(1);
  auto a = ramp(n * n);
  clk::parallel_for(n - k, [=](int j) { a[k * n + k + j] /= a[k * n + k]; });
}

RACY(elimination_overwrites_its_factor) {
  const int n = at_run_time(5), k = at_run_time(1);
  auto a = ramp(n * n);
  clk::parallel_for({n, n}, [=](int r, int c) {
    if (r > k && c >= k) a[r * n + c] -= a[r * n + k] / a[k * n + k] * a[k * n + c];
  });
}

RACY(matrix_times_vector_in_place) {
  const int n = at_run_time(5);
  auto a = ramp(n * n), x = ramp(n);
  clk::parallel_for(n, [=](int r) {
    float sum = 0;
    for (int c = 0; c < n; ++c) sum += a[r * n + c] * x[c];
    x[r] = sum;
  });
}

RACY(product_of_polynomials) {
  auto a = ramp(4), b = ramp(5), c = ramp(8);
  clk::parallel_for({a.size(), b.size()}, [=](size_t i, size_t j) { c[i + j] += a[i] * b[j]; });
}

RACY(butterfly_by_every_item) {
  auto x = ramp(16);
  clk::parallel_for(x.size(), [=](size_t i) { x[i] = i & 4 ? x[i ^ 4] - x[i] : x[i] + x[i ^ 4]; });
}

RACY(charge_deposited_on_a_grid) {
  auto position = ramp(16), grid = ramp(8);
  clk::parallel_for(position.size(), [=](size_t p) {
    const int cell = static_cast<int>(position[p] / 4);
    grid[cell] += 0.5F;
    grid[cell + 1] += 0.5F;
  });
}

RACY(sums_of_blocks_of_256) {
  auto x = ramp(16), sums = ramp(1);
  clk::parallel_for(x.size(), [=](size_t i) { sums[i / 256] += x[i]; });
}

CLK_KERNEL void lagged_difference(size_t i, std::span<float> x) {
  if (i + 12 < x.size()) x[i] -= x[i + 12];
}

RACY(named_seasonal_difference) {
  auto x = ramp(36);
  clk::launch<lagged_difference>(x.size(), x);
}

RACY(total_after_a_goto) {
  auto x = ramp(16), total = ramp(1);
  clk::parallel_for(4, [=](int i) {
    int k = 0;
    for (; k < 4; ++k) {
      if (x[4 * i + k] > 6) goto done;
    }
  done:
    total[0] += k + 1;
  });
}

RACY(shift_in_a_vector_with_room_for_it) {
  const size_t n = at_run_time(90);
  std::vector<float> x(n + 32);
  x[0] = 1;
  clk::parallel_for(n, [&](size_t i) { x[i] = x[i + 32] + 1; });
}

RACY(shift_by_four_in_an_unrelated_launch) {
  auto x = ramp(20);
  clk::parallel_for(at_run_time(16), [=](int i) { x[i] = x[i + 4]; });
}

RACY(long_shift_in_an_unrelated_launch) {
  auto x = ramp(80);
  clk::parallel_for(at_run_time(50), [=](int i) { x[i] = x[i + 30]; });
}

RACY(shift_by_an_unknown) {
  const size_t by = at_run_time(4);
  auto x = ramp(20);
  clk::parallel_for(x.size() - by, [=](size_t i) { x[i] = x[i + by]; });
}

RACY(rows_above_and_below_in_a_flat_launch) {
  const int n = at_run_time(20), w = at_run_time(4);
  auto u = ramp(n);
  const auto smooth = [=](int i) {
    if (i >= w && i + w < n) u[i] = u[i - w] + u[i + w];
  };
  clk::parallel_for(n, smooth);
}

RACY(overlapping_windows_of_a_visible_length) {
  const clk::buffer<float> out(40), window(8, 1);
  clk::parallel_for(8, [=](size_t frame) {
    float* to = out.data() + frame * 4;
    for (float weight : window) *to++ += weight;
  });
}
