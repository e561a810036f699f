// Race-free kernels launched in work-groups.
#include "corpus.hpp"

RACE_FREE(tiled_transpose) {
  const size_t n = at_run_time(8);
  auto in = ramp(n * n), out = ramp(n * n);
  clk::parallel_for(clk::groups({n, n}, {4, 4}), [=](clk::item<2> it) {
    CLK_LOCAL float tile[4][5];
    const size_t y = it.local_id(0), x = it.local_id(1);
    tile[y][x] = in[it.global_id(0) * n + it.global_id(1)];
    it.barrier();
    out[(it.group_id(1) * 4 + y) * n + it.group_id(0) * 4 + x] = tile[x][y];
  });
}

RACE_FREE(tiled_matmul) {
  const size_t n = at_run_time(8);
  auto a = ramp(n * n), b = ramp(n * n), c = ramp(n * n);
  clk::parallel_for(clk::groups({n, n}, {4, 4}), [=](clk::item<2> it) {
    CLK_LOCAL float left[4][4], right[4][4];
    const size_t y = it.local_id(0), x = it.local_id(1);
    float sum = 0;
    for (size_t t = 0; t < n; t += 4) {
      left[y][x] = a[it.global_id(0) * n + t + x];
      right[y][x] = b[(t + y) * n + it.global_id(1)];
      it.barrier();
      for (size_t k = 0; k < 4; ++k) sum += left[y][k] * right[k][x];
      it.barrier();
    }
    c[it.global_id(0) * n + it.global_id(1)] = sum;
  });
}

RACE_FREE(tree_reduction) {
  const size_t size = at_run_time(16);
  auto x = ramp(32), sums = ramp(2);
  clk::local_buffer<float> part(size);
  clk::parallel_for(clk::groups(32, size), [=](clk::item<1> it) {
    const size_t me = it.local_id();
    part[me] = x[it.global_id()];
    for (size_t step = it.local_size() / 2; step > 0; step >>= 1) {
      it.barrier();
      if (me < step) part[me] += part[me + step];
    }
    if (me == 0) sums[it.group_id()] = part[0];
  });
}

RACE_FREE(interleaved_tree_reduction) {
  auto x = ramp(32), sums = ramp(2);
  clk::parallel_for(clk::groups(32, 16), [=](clk::item<1> it) {
    CLK_LOCAL float part[16];
    const unsigned me = it.local_id();
    part[me] = x[it.global_id()];
    it.barrier();
    for (unsigned step = 1; step < 16; step *= 2) {
      if (me % (2 * step) == 0) part[me] += part[me + step];
      it.barrier();
    }
    if (me == 0) sums[it.group_id()] = part[0];
  });
}

RACE_FREE(scan_with_two_barriers_a_step) {
  auto x = ramp(16);
  clk::parallel_for(clk::groups(16, 16), [=](clk::item<1> it) {
    CLK_LOCAL float part[16];
    const size_t me = it.local_id();
    part[me] = x[me];
    for (size_t offset = 1; offset < 16; offset *= 2) {
      it.barrier();
      const float before = me >= offset ? part[me - offset] : 0;
      it.barrier();
      part[me] += before;
    }
    x[me] = part[me];
  });
}

RACE_FREE(scan_between_two_arrays) {
  auto x = ramp(16);
  clk::parallel_for(clk::groups(16, 16), [=](clk::item<1> it) {
    CLK_LOCAL float part[2][16];
    const int me = it.local_id();
    int from = 0;
    part[from][me] = x[me];
    it.barrier();
    for (int offset = 1; offset < 16; offset *= 2) {
      part[1 - from][me] = part[from][me] + (me >= offset ? part[from][me - offset] : 0);
      from = 1 - from;
      it.barrier();
    }
    x[me] = part[from][me];
  });
}

RACE_FREE(bitonic_sort_in_local_memory) {
  auto x = indexes(16, 16);
  clk::parallel_for(clk::groups(16, 16), [=](clk::item<1> it) {
    CLK_LOCAL int keys[16];
    const unsigned me = it.local_id();
    keys[me] = x[me];
    it.barrier();
    for (unsigned k = 2; k <= 16; k <<= 1) {
      for (unsigned j = k >> 1; j > 0; j >>= 1) {
        const unsigned partner = me ^ j;
        if (partner > me && (keys[me] > keys[partner]) == ((me & k) == 0)) {
          std::swap(keys[me], keys[partner]);
        }
        it.barrier();
      }
    }
    x[me] = keys[me];
  });
}

RACE_FREE(local_histogram) {
  auto values = indexes(32, 12);
  clk::buffer<int> bins(12);
  clk::parallel_for(clk::groups(32, 8), [=](clk::item<1> it) {
    CLK_LOCAL int mine[12];
    for (size_t b = it.local_id(); b < 12; b += it.local_size()) mine[b] = 0;
    it.barrier();
    clk::atomic_ref(mine[values[it.global_id()]]) += 1;
    it.barrier();
    for (size_t b = it.local_id(); b < 12; b += it.local_size())
      clk::atomic_ref(bins[b]) += mine[b];
  });
}

CLK_KERNEL void blur(clk::item<1> it, std::span<const float> in, std::span<float> out) {
  CLK_LOCAL float tile[10];
  const size_t me = it.local_id(), i = it.global_id();
  tile[me + 1] = in[i + 1];
  if (me == 0) tile[0] = in[i];
  if (me == 7) tile[9] = in[i + 2];
  it.barrier();
  out[i] = tile[me] + tile[me + 1] + tile[me + 2];
}

RACE_FREE(named_stencil_with_halo) {
  auto in = ramp(18), out = ramp(16);
  clk::launch<blur>(clk::groups(16, 8), in, out);
}

RACE_FREE(one_group_owns_the_total) {
  auto x = ramp(16), total = ramp(1);
  clk::parallel_for(clk::groups(16, 16), [=](clk::item<1> it) {
    const float sum = it.reduce(x[it.local_id()]);
    if (it.local_id() == 0) total[0] += sum;
  });
}

RACE_FREE(global_memory_within_a_group) {
  auto x = ramp(32), y = ramp(32);
  clk::parallel_for(clk::groups(32, 8), [=](clk::item<1> it) {
    x[it.global_id()] *= 2;
    it.barrier();
    y[it.global_id()] = x[it.group_id() * 8 + 7 - it.local_id()];
  });
}

RACE_FREE(whole_groups_return) {
  const size_t used = at_run_time(3);
  auto x = ramp(32);
  clk::parallel_for(clk::groups(32, 8), [=](clk::item<1> it) {
    CLK_LOCAL float first;
    if (it.group_id() >= used) return;
    if (it.local_id() == 0) first = x[it.global_id()];
    it.barrier();
    x[it.global_id()] -= first;
  });
}

RACE_FREE(guard_that_every_item_passes) {
  const size_t n = at_run_time(16);
  auto x = ramp(n);
  clk::parallel_for(clk::groups(n, 8), [=](clk::item<1> it) {
    CLK_LOCAL float tile[8];
    if (it.global_id() >= n) return;
    tile[it.local_id()] = x[it.global_id()];
    it.barrier();
    x[it.global_id()] -= tile[0];
  });
}

RACE_FREE(loop_until_the_group_agrees) {
  auto x = ramp(16);
  clk::parallel_for(clk::groups(16, 8), [=](clk::item<1> it) {
    float value = x[it.global_id()];
    while (it.any(value > 1)) value /= 2;
    x[it.global_id()] = value;
  });
}

RACE_FREE(compact_by_scan) {
  auto x = ramp(16), out = ramp(16);
  clk::parallel_for(clk::groups(16, 8), [=](clk::item<1> it) {
    const int keep = x[it.global_id()] > 3;
    const int place = it.exclusive_scan(keep, std::plus{});
    if (keep) out[it.group_id() * 8 + place] = x[it.global_id()];
  });
}

RACE_FREE(grid_stride_loop) {
  auto x = ramp(50);
  clk::parallel_for(clk::groups(16, 8), [=](clk::item<1> it) {
    for (size_t i = it.global_id(); i < x.size(); i += it.global_size()) x[i] *= 2;
  });
}
