// Mistakes in groups: in their strides, their tiles, and the barriers of their loops.
#include "corpus.hpp"

RACY(grid_stride_by_the_group_size) {
  const size_t n = at_run_time(40);
  auto x = ramp(n);
  clk::parallel_for(clk::groups(16, 8), [=](clk::item<1> it) {
    for (size_t i = it.global_id(); i < n; i += it.local_size()) x[i] *= 2;
  });
}

RACY(shift_in_place_in_guarded_groups) {
  const size_t n = at_run_time(30);
  auto x = ramp(n);
  clk::parallel_for(clk::groups(clk::round_up(n, 8), 8), [=](clk::item<1> it) {
    const size_t i = it.global_id();
    if (i + 5 < n) x[i] = x[i + 5];
  });
}

RACY(whole_group_reads_the_root_too_early) {
  auto x = ramp(16);
  clk::parallel_for(clk::groups(16, 16), [=](clk::item<1> it) {
    CLK_LOCAL float s[16];
    const size_t t = it.local_id();
    s[t] = x[t];
    for (size_t half = 8; half > 0; half /= 2) {
      it.barrier();
      if (t < half) s[t] += s[t + half];
    }
    x[t] /= s[0];
  });
}

RACY(last_steps_of_a_tree_without_barriers) {
  auto x = ramp(16);
  clk::parallel_for(clk::groups(16, 16), [=](clk::item<1> it) {
    CLK_LOCAL float s[16];
    const size_t t = it.local_id();
    s[t] = x[t];
    it.barrier();
    for (size_t half = 8; half > 0; half /= 2) {
      if (t < half) s[t] += s[t + half];
      if (half > 2) it.barrier();
    }
    if (t == 0) x[0] = s[0];
  });
}

RACY(scratch_reused_after_a_tiled_loop) {
  const size_t n = at_run_time(16);
  auto x = ramp(n), out = ramp(n);
  clk::parallel_for(clk::groups(n, 8), [=](clk::item<1> it) {
    CLK_LOCAL float s[8];
    const size_t t = it.local_id();
    float force = 0;
    for (size_t first = 0; first < n; first += 8) {
      it.barrier();
      s[t] = x[first + t];
      it.barrier();
      for (const float mass : s) force += mass * t;
    }
    s[t] = force;
    it.barrier();
    out[it.global_id()] = s[7 - t];
  });
}

RACY(tile_rows_one_too_short) {
  auto in = ramp(64), out = ramp(64);
  clk::parallel_for(clk::groups({8, 8}, {4, 4}), [=](clk::item<2> it) {
    CLK_LOCAL float tile[16];
    const size_t p = it.global_id(0) * 8 + it.global_id(1);
    tile[it.local_id(0) * 3 + it.local_id(1)] = in[p];
    it.barrier();
    out[p] = tile[it.local_id(1) * 3 + it.local_id(0)];
  });
}

RACY(tiles_transposed_in_place) {
  const size_t n = at_run_time(8);
  auto m = ramp(n * n);
  clk::parallel_for(clk::groups({n, n}, {4, 4}), [=](clk::item<2> it) {
    CLK_LOCAL float tile[4][5];
    const size_t y = it.local_id(0), x = it.local_id(1);
    tile[y][x] = m[it.global_id(0) * n + it.global_id(1)];
    it.barrier();
    m[(it.group_id(1) * 4 + y) * n + it.group_id(0) * 4 + x] = tile[x][y];
  });
}
