// Racy kernels with atomics, vector types, margins and run-time group sizes.
#include <glm/vec2.hpp>

#include "corpus.hpp"

RACY(total_read_while_it_is_summed) {
  auto x = ramp<int>(16), total = ramp<int>(1);
  clk::parallel_for(x.size(), [=](size_t i) {
    clk::atomic_ref(total[0]) += x[i];
    x[i] -= total[0];
  });
}

RACY(local_count_read_without_barrier) {
  auto counts = ramp<int>(2);
  clk::parallel_for(clk::groups(16, 8), [=](clk::item<1> it) {
    CLK_LOCAL int count;
    if (it.local_id() == 0) count = 0;
    it.barrier();
    clk::atomic_ref(count) += 1;
    if (it.local_id() == 0) counts[it.group_id()] = count;
  });
}

RACY(table_used_without_barrier) {
  auto values = indexes(16, 8);
  auto out = ramp(16);
  clk::parallel_for(clk::groups(16, 8), [=](clk::item<1> it) {
    CLK_LOCAL float squares[8];
    squares[it.local_id()] = it.local_id() * it.local_id();
    out[it.global_id()] = squares[values[it.global_id()]];
  });
}

RACY(springs_between_neighbours) {
  clk::buffer<glm::vec2> position(8, glm::vec2(1, 2)), force(8);
  clk::parallel_for(position.size() - 1, [=](size_t i) {
    const glm::vec2 pull = position[i + 1] * 2.0F - position[i];
    force[i] += pull;
    force[i + 1] -= pull;
  });
}

RACY(sharpen_in_place_within_a_margin) {
  const int h = at_run_time(8), w = at_run_time(8), margin = at_run_time(2);
  auto u = ramp(h * w);
  clk::parallel_for({h, w}, [=](int y, int x) {
    if (y < margin || x < margin || y >= h - margin || x >= w - margin) return;
    u[y * w + x] = 3 * u[y * w + x] - u[y * w + x - 1] - u[y * w + x + 1];
  });
}

RACY(scatter_to_clamped_neighbours) {
  const size_t h = at_run_time(4), w = at_run_time(8);
  std::vector<float> in(h * w, 1), out(h * w);
  clk::parallel_for({h, w}, [&](size_t y, size_t x) {
    for (int d = -1; d <= 1; ++d) {
      const int to = std::clamp(static_cast<int>(x) + d, 0, static_cast<int>(w) - 1);
      out[y * w + to] += in[y * w + x];
    }
  });
}

RACY(scatter_in_guarded_groups) {
  const size_t h = at_run_time(6), w = at_run_time(6);
  auto in = ramp(h * w), out = ramp(h * w);
  clk::parallel_for(clk::groups({clk::round_up(h, 4), clk::round_up(w, 4)}, {4, 4}),
                    [=](clk::item<2> it) {
                      const size_t y = it.global_id(0), x = it.global_id(1);
                      if (y >= h || x + 1 >= w) return;
                      for (size_t d = 0; d < 2; ++d) out[y * w + x + d] += in[y * w + x];
                    });
}

RACY(row_sums_of_a_flat_launch) {
  const size_t cols = at_run_time(8);
  auto m = ramp(32), sums = ramp(4);
  clk::parallel_for(m.size(), [=](size_t i) { sums[i / cols] += m[i]; });
}

RACY(darts_counted_without_atomic) {
  clk::buffer<int> hits(1);
  clk::parallel_for(32, [=](size_t i) {
    clk::rng random(1, i);
    const float x = random.uniform(), y = random.uniform();
    if (x * x + y * y < 1) ++hits[0];
  });
}

RACY(every_item_stores_its_index) {
  clk::buffer<int> winner(1);
  clk::parallel_for(at_run_time(8), [=](int i) { winner[0] = i; });
}

RACY(reverse_in_a_group_of_run_time_size) {
  const size_t n = at_run_time(16), width = at_run_time(8);
  auto x = ramp(n);
  clk::local_buffer<float> tile(width);
  clk::parallel_for(clk::groups(n, width), [=](clk::item<1> it) {
    tile[it.local_id()] = x[it.global_id()];
    x[it.global_id()] = tile[it.local_size() - 1 - it.local_id()];
  });
}

static void wait_if_leader(const clk::item<2>& it) {
  if (it.local_linear_id() == 0) it.barrier();
}

RACY(barrier_in_a_helper) {
  clk::parallel_for(clk::groups({4, 4}, {2, 2}), [](clk::item<2> it) { wait_if_leader(it); });
}

RACY(histogram_in_two_steps) {
  auto values = indexes(32, 8);
  clk::buffer<int> bins(8);
  clk::parallel_for(values.size(), [=](size_t i) {
    const int bin = values[i];
    const int count = bins[bin];
    bins[bin] = count + 1;
  });
}

RACY(shift_by_four_in_place) {
  auto x = ramp(16);
  clk::parallel_for(x.size() - 4, [=](size_t i) { x[i] = x[i + 4]; });
}

RACY(no_barrier_after_the_loop) {
  const int rounds = at_run_time(3);
  auto x = ramp(16), y = ramp(8);
  clk::parallel_for(clk::groups(8, 8), [=](clk::item<1> it) {
    CLK_LOCAL float tile[8];
    for (int round = 0; round < rounds; ++round) {
      it.barrier();
      tile[it.local_id()] = x[round + it.local_id()];
    }
    y[it.local_id()] = tile[7 - it.local_id()];
  });
}
