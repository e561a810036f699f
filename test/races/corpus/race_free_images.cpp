// Race-free image, signal and particle kernels.
#include <array>
#include <cmath>

#include "corpus.hpp"

RACE_FREE(swap_red_and_blue) {
  const int w = at_run_time(6), h = at_run_time(4);
  auto rgb = ramp<std::uint8_t>(w * h * 3);
  clk::parallel_for({h, w}, [=](int y, int x) {
    const int p = (y * w + x) * 3;
    std::swap(rgb[p], rgb[p + 2]);
  });
}

RACE_FREE(premultiply_alpha) {
  auto rgba = ramp<std::uint8_t>(64);
  clk::parallel_for(rgba.size(), [=](size_t i) {
    if (i % 4 != 3) rgba[i] = rgba[i] * rgba[i | 3] / 255;
  });
}

RACE_FREE(planes_of_an_image) {
  const size_t w = at_run_time(6), h = at_run_time(4);
  auto planes = ramp(3 * w * h);
  clk::parallel_for({h, w}, [=](size_t y, size_t x) {
    const size_t p = y * w + x;
    const float grey = (planes[p] + planes[w * h + p] + planes[2 * w * h + p]) / 3;
    for (size_t c = 0; c < 3; ++c) planes[c * w * h + p] = grey;
  });
}

RACE_FREE(chroma_of_each_block) {
  const int w = at_run_time(8), h = at_run_time(4);
  auto in = ramp(w * h), yuv = ramp(w * h * 3 / 2);
  clk::parallel_for({h, w}, [=](int y, int x) {
    yuv[y * w + x] = in[y * w + x];
    if (y % 2 == 0 && x % 2 == 0) {
      yuv[w * h + y / 2 * w + x] = in[y * w + x] / 2;
      yuv[w * h + y / 2 * w + x + 1] = in[y * w + x] / 3;
    }
  });
}

RACE_FREE(upsample_by_two) {
  const int w = at_run_time(4), h = at_run_time(3);
  auto in = ramp(w * h), out = ramp(4 * w * h);
  clk::parallel_for({h, w}, [=](int y, int x) {
    for (int dy = 0; dy < 2; ++dy) {
      for (int dx = 0; dx < 2; ++dx) out[(2 * y + dy) * 2 * w + 2 * x + dx] = in[y * w + x];
    }
  });
}

RACE_FREE(deinterlace_in_place) {
  const int w = at_run_time(4), h = at_run_time(7);
  auto image = ramp(w * h);
  clk::parallel_for({h / 2, w}, [=](int pair, int x) {
    const int p = (2 * pair + 1) * w + x;
    image[p] = (image[p - w] + image[p + w]) / 2;
  });
}

RACE_FREE(odd_rows_of_a_flat_launch) {
  const int w = at_run_time(4), h = at_run_time(7);
  auto image = ramp(w * h);
  clk::parallel_for(w * h, [=](int i) {
    if (i / w % 2 == 1) image[i] = (image[i - w] + image[i + w]) / 2;
  });
}

RACE_FREE(copy_the_border_outwards) {
  const int w = at_run_time(6), h = at_run_time(5);
  auto image = ramp(w * h);
  clk::parallel_for({h, w}, [=](int y, int x) {
    const int inner_y = std::clamp(y, 1, h - 2), inner_x = std::clamp(x, 1, w - 2);
    if (inner_y != y || inner_x != x) image[y * w + x] = image[inner_y * w + inner_x];
  });
}

struct Bitmap {
  clk::buffer<float> pixels;
  int width;
  int height;

  float& operator()(int y, int x) const { return pixels[y * width + x]; }
};

struct Threshold {
  Bitmap image;
  float level;

  void operator()(int y, int x) const { image(y, x) = image(y, x) > level ? 255 : 0; }
};

RACE_FREE(function_object_over_an_image) {
  const Bitmap image{ramp(24), at_run_time(6), at_run_time(4)};
  clk::parallel_for({image.height, image.width}, Threshold{image, 7});
}

RACE_FREE(rotate_square_by_quarters) {
  const int n = at_run_time(5);
  auto m = ramp(n * n);
  clk::parallel_for({n / 2, (n + 1) / 2}, [=](int y, int x) {
    const auto at = [&](int r, int c) -> float& { return m[r * n + c]; };
    const float first = at(y, x);
    at(y, x) = at(n - 1 - x, y);
    at(n - 1 - x, y) = at(n - 1 - y, n - 1 - x);
    at(n - 1 - y, n - 1 - x) = at(x, n - 1 - y);
    at(x, n - 1 - y) = first;
  });
}

RACE_FREE(blocks_of_eight_by_eight) {
  const int w = at_run_time(16), h = at_run_time(16);
  auto image = ramp(w * h);
  clk::parallel_for({h / 8, w / 8}, [=](int by, int bx) {
    float* block = &image[by * 8 * w + bx * 8];
    float mean = 0;
    for (int k = 0; k < 64; ++k) mean += block[k / 8 * w + k % 8] / 64;
    for (int k = 0; k < 64; ++k) block[k / 8 * w + k % 8] -= mean;
  });
}

RACE_FREE(next_level_of_a_pyramid) {
  const int size = at_run_time(8);
  auto levels = ramp(2 * size);
  clk::parallel_for(size / 2, [=](int i) { levels[size + i] = levels[2 * i] + levels[2 * i + 1]; });
}

RACE_FREE(level_of_a_heap) {
  auto tree = ramp(32);
  for (int first = 8; first >= 1; first /= 2) {
    clk::parallel_for(first, [=](int i) {
      const int node = first + i;
      tree[node] = tree[2 * node] + tree[2 * node + 1];
    });
  }
}

RACE_FREE(lifting_step_of_a_wavelet) {
  auto x = ramp(17);
  clk::parallel_for(x.size() / 2, [=](size_t i) { x[2 * i + 1] -= (x[2 * i] + x[2 * i + 2]) / 2; });
}

RACE_FREE(hermitian_mirror) {
  const int n = at_run_time(16);
  auto spectrum = ramp(n);
  clk::parallel_for(n, [=](int k) {
    if (k > n / 2) spectrum[k] = -spectrum[n - k];
  });
}

RACE_FREE(swap_the_halves_of_a_spectrum) {
  auto x = ramp(16);
  const size_t half = x.size() / 2;
  clk::parallel_for(half, [=](size_t i) { std::swap(x[i], x[i + half]); });
}

RACE_FREE(cyclic_prefix) {
  const int n = at_run_time(16), prefix = at_run_time(4);
  auto symbol = ramp(n + prefix);
  clk::parallel_for(prefix, [=](int i) { symbol[i] = symbol[i + n]; });
}

RACE_FREE(echo_along_each_residue) {
  const int delay = at_run_time(4);
  auto sound = ramp(20);
  clk::parallel_for(delay, [=](int first) {
    for (size_t i = first + delay; i < sound.size(); i += delay) sound[i] += sound[i - delay] / 2;
  });
}

RACE_FREE(yee_update_of_one_field) {
  const int n = at_run_time(12);
  clk::buffer<std::array<float, 2>> fields(n);
  clk::parallel_for(n - 1, [=](int i) { fields[i][0] += fields[i + 1][1] - fields[i][1] + 1; });
}

RACE_FREE(checkerboard_in_three_dimensions) {
  const int n = at_run_time(5), parity = at_run_time(1);
  auto u = ramp(n * n * n);
  clk::parallel_for({n - 2, n - 2, n - 2}, [=](int z, int y, int x) {
    if (((x + y + z) & 1) != parity) return;
    const int p = ((z + 1) * n + y + 1) * n + x + 1;
    u[p] = u[p - 1] + u[p + 1] + u[p - n] + u[p + n] + u[p - n * n] + u[p + n * n];
  });
}

RACE_FREE(checkerboard_of_a_flat_launch) {
  const int w = at_run_time(6), h = at_run_time(6);
  auto u = ramp(w * h);
  clk::parallel_for(w * h, [=](int i) {
    const int y = i / w, x = i % w;
    if (x == 0 || y == 0 || x == w - 1 || y == h - 1 || (x + y) % 2 == 0) return;
    u[i] = u[i - 1] + u[i + 1] + u[i - w] + u[i + w];
  });
}

RACE_FREE(streaming_of_a_lattice) {
  const int n = at_run_time(6);
  auto from = ramp(3 * n), to = ramp(3 * n);
  clk::parallel_for(n, [=](int x) {
    constexpr int velocity[] = {0, 1, -1};
    for (int q = 0; q < 3; ++q) to[q * n + (x + velocity[q] + n) % n] = from[q * n + x];
  });
}

struct Star {
  float position[3];
  float velocity[3];
};

RACE_FREE(kick_from_all_positions) {
  clk::buffer<Star> particles(6);
  clk::parallel_for(particles.size(), [=](size_t i) {
    for (const Star& other : particles) {
      for (int d = 0; d < 3; ++d)
        particles[i].velocity[d] += other.position[d] - particles[i].position[d] + 1;
    }
  });
}

RACE_FREE(cell_starts_from_sorted_keys) {
  clk::buffer<int> keys(std::vector{0, 0, 1, 1, 1, 3}), starts(4), ends(4);
  clk::parallel_for(keys.size(), [=](size_t i) {
    if (i == 0 || keys[i] != keys[i - 1]) starts[keys[i]] = i;
    if (i + 1 == keys.size() || keys[i] != keys[i + 1]) ends[keys[i]] = i + 1;
  });
}

RACE_FREE(particles_into_cell_slots) {
  auto cells = indexes(12, 4);
  clk::buffer<int> counts(4), slots(32);
  clk::parallel_for(cells.size(), [=](int i) {
    const int slot = clk::atomic_ref(counts[cells[i]]).fetch_add(1);
    if (slot < 8) slots[cells[i] * 8 + slot] = i;
  });
}

RACE_FREE(springs_of_one_colour) {
  const int colour = at_run_time(1);
  auto x = ramp(17);
  clk::parallel_for(8, [=](int pair) {
    const int a = 2 * pair + colour;
    const float stretch = (x[a + 1] - x[a]) / 4;
    x[a] += stretch;
    x[a + 1] -= stretch;
  });
}

CLK_KERNEL void blend_rows(int y, int x, int width, std::span<const float> from,
                           std::span<float> to) {
  to[y * width + x] = (to[y * width + x] + from[y * width + x]) / 2;
}

RACE_FREE(named_kernel_on_slices) {
  const int w = at_run_time(4), h = at_run_time(3);
  auto frames = ramp(2 * w * h);
  clk::launch<blend_rows>({h, w}, w, frames.slice(0, w * h), frames.slice(w * h, w * h));
}

RACE_FREE(first_half_through_subspans) {
  std::vector<float> values(16, 1);
  const std::span all(values);
  clk::parallel_for(all.size() / 2,
                    [=](size_t i) { all.first(all.size() / 2)[i] += all.last(all.size() / 2)[i]; });
}
