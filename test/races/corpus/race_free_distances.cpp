// Kernels that would race in a larger launch, which their own never is.
#include <cassert>

#include "corpus.hpp"

RACE_FREE(planes_of_a_named_capacity) {
  constexpr int capacity = 1024;
  const int count = at_run_time(10);
  auto state = ramp(2 * capacity);
  clk::parallel_for(count, [=](int i) { state[i] += 0.1F * state[capacity + i]; });
}

RACE_FREE(halves_of_a_table_of_constant_size) {
  const int used = at_run_time(10);
  clk::buffer<float> table(32, 1);
  clk::parallel_for(used, [=](int i) { table[i + 16] = 2 * table[i]; });
}

RACE_FREE(halves_of_a_table_of_unknown_size) {
  auto table = ramp(at_run_time(32));
  clk::parallel_for(at_run_time(10), [=](int i) { table[i + 16] = 2 * table[i]; });
}

RACE_FREE(header_copied_from_behind_itself) {
  auto packet = ramp(at_run_time(100));
  clk::parallel_for(at_run_time(6), [=](int i) { packet[i] = packet[8 + i]; });
}

RACE_FREE(launch_asserted_to_be_small) {
  const int dimensions = at_run_time(3);
  auto state = ramp(6);
  assert(dimensions <= 3);
  clk::parallel_for(dimensions, [=](int d) { state[d] += state[d + 3]; });
}

RACE_FREE(running_sum_of_each_channel) {
  const int channels = at_run_time(3);
  auto rgba = ramp(20);
  clk::parallel_for(channels, [=](int c) {
    for (size_t p = c + 4; p < rgba.size(); p += 4) rgba[p] += rgba[p - 4];
  });
}

RACE_FREE(fold_by_comparison) {
  const size_t n = at_run_time(13), half = at_run_time(7);
  auto x = ramp(n);
  clk::parallel_for(n - half, [=](size_t i) {
    if (x[i + half] > x[i]) x[i] = x[i + half];
  });
}

RACE_FREE(merge_step_with_a_guard_on_the_partner) {
  const size_t n = at_run_time(13), half = at_run_time(8);
  auto x = ramp(n);
  clk::parallel_for(n, [=](size_t i) {
    if (i + half < n && x[i] < x[i + half]) std::swap(x[i], x[i + half]);
  });
}

RACE_FREE(window_of_a_recurrence) {
  const int begin = at_run_time(8), end = at_run_time(12), lag = at_run_time(5);
  auto x = ramp(16);
  clk::parallel_for(end - begin, [=](int i) { x[begin + i] += x[begin + i - lag]; });
}

RACE_FREE(ghosts_of_a_periodic_line) {
  const int n = at_run_time(8), ghosts = at_run_time(2);
  clk::buffer<float> u(n + 2 * ghosts);
  clk::parallel_for(n + 2 * ghosts, [=](int i) {
    if (i < ghosts) u[i] = u[i + n];
    if (i >= n + ghosts) u[i] = u[i - n];
  });
}

RACE_FREE(buffer_of_one_element) {
  clk::buffer<float> x(1), total(1);
  clk::parallel_for(x.size(), [=](size_t i) { total[0] += x[i]; });
}

RACE_FREE(vector_that_shrinks) {
  std::vector<float> x(16);
  x.resize(4);
  clk::buffer<float> planes(32, 1);
  clk::parallel_for(x.size(), [&](size_t i) { planes[i] += planes[i + 8] + x[i]; });
}

RACE_FREE(fold_an_odd_count) {
  auto x = ramp(13);
  for (int count = 13; count > 1; count = (count + 1) / 2) {
    const int half = (count + 1) / 2;
    clk::parallel_for(count / 2, [=](int i) { x[i] += x[i + half]; });
  }
}

RACE_FREE(fold_with_a_guard_on_the_partner) {
  const int n = at_run_time(13), half = at_run_time(8);
  auto x = ramp(n);
  clk::parallel_for(n, [=](int i) {
    if (i + half < n) x[i] += x[i + half];
  });
}

RACE_FREE(upper_half_from_the_lower) {
  const int n = at_run_time(16), half = at_run_time(8);
  auto x = ramp(n);
  clk::parallel_for(n, [=](int i) {
    if (i >= half) x[i] = x[i - half];
  });
}

RACE_FREE(powers_by_doubling) {
  auto powers = ramp(16);
  for (int known = 1; known < 16; known *= 2) {
    clk::parallel_for(2 * known, [=](int i) {
      if (i >= known) powers[i] = powers[i - known] * 3;
    });
  }
}

RACE_FREE(fixed_stride_of_a_capped_launch) {
  const size_t n = at_run_time(20);
  auto x = ramp(n);
  clk::parallel_for(std::min<size_t>(n, 8), [=](size_t t) {
    for (size_t i = t; i < n; i += 8) x[i] *= 2;
  });
}

RACE_FREE(last_terms_of_a_lagged_sequence) {
  auto x = ramp(12);
  const size_t fresh = std::min<size_t>(x.size() - 8, 8);
  clk::parallel_for(fresh, [=](size_t i) { x[i + 8] = x[i] + 1; });
}
