// Racy kernels launched in work-groups, and barriers that only some items reach.
#include "corpus.hpp"

RACY(reverse_without_barrier) {
  auto x = ramp(32);
  clk::parallel_for(clk::groups(32, 16), [=](clk::item<1> it) {
    CLK_LOCAL float tile[16];
    tile[it.local_id()] = x[it.global_id()];
    x[it.global_id()] = tile[15 - it.local_id()];
  });
}

RACY(transpose_without_barrier) {
  const size_t n = at_run_time(8);
  auto in = ramp(n * n), out = ramp(n * n);
  clk::parallel_for(clk::groups({n, n}, {4, 4}), [=](clk::item<2> it) {
    CLK_LOCAL float tile[4][5];
    const size_t y = it.local_id(0), x = it.local_id(1);
    tile[y][x] = in[it.global_id(0) * n + it.global_id(1)];
    out[(it.group_id(1) * 4 + y) * n + it.group_id(0) * 4 + x] = tile[x][y];
  });
}

RACY(matmul_without_second_barrier) {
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
    }
    c[it.global_id(0) * n + it.global_id(1)] = sum;
  });
}

RACY(tree_without_barrier_in_loop) {
  auto x = ramp(32), sums = ramp(2);
  clk::parallel_for(clk::groups(32, 16), [=](clk::item<1> it) {
    CLK_LOCAL float part[16];
    const size_t me = it.local_id();
    part[me] = x[it.global_id()];
    it.barrier();
    for (size_t step = 8; step > 0; step /= 2) {
      if (me < step) part[me] += part[me + step];
    }
    if (me == 0) sums[it.group_id()] = part[0];
  });
}

RACY(tree_without_first_barrier) {
  const size_t size = at_run_time(16);
  auto x = ramp(32), sums = ramp(2);
  clk::local_buffer<float> part(size);
  clk::parallel_for(clk::groups(32, size), [=](clk::item<1> it) {
    const size_t me = it.local_id();
    part[me] = x[it.global_id()];
    for (size_t step = it.local_size() / 2; step > 0; step >>= 1) {
      if (me < step) part[me] += part[me + step];
      it.barrier();
    }
    if (me == 0) sums[it.group_id()] = part[0];
  });
}

RACY(scan_with_one_barrier_a_step) {
  auto x = ramp(16);
  clk::parallel_for(clk::groups(16, 16), [=](clk::item<1> it) {
    CLK_LOCAL float part[16];
    const size_t me = it.local_id();
    part[me] = x[me];
    for (size_t offset = 1; offset < 16; offset *= 2) {
      it.barrier();
      if (me >= offset) part[me] += part[me - offset];
    }
    x[me] = part[me];
  });
}

RACY(groups_add_to_one_total) {
  auto x = ramp(32), total = ramp(1);
  clk::parallel_for(clk::groups(x.size(), 8), [=](clk::item<1> it) {
    const float sum = it.reduce(x[it.global_id()]);
    if (it.local_id() == 0) total[0] += sum;
  });
}

RACY(local_id_for_global_id) {
  auto in = ramp(32), out = ramp(32);
  clk::parallel_for(clk::groups(in.size(), 8),
                    [=](clk::item<1> it) { out[it.local_id()] = in[it.global_id()]; });
}

RACY(barrier_between_groups) {
  auto x = ramp(32), y = ramp(32);
  clk::parallel_for(clk::groups(32, 8), [=](clk::item<1> it) {
    const size_t i = it.global_id();
    x[i] *= 2;
    it.barrier();
    if (i + 1 < 32) y[i] = x[i + 1];
  });
}

RACY(broadcast_without_barrier) {
  auto x = ramp(32), scales = ramp(4);
  clk::parallel_for(clk::groups(32, 8), [=](clk::item<1> it) {
    CLK_LOCAL float scale;
    if (it.local_id() == 0) scale = scales[it.group_id()];
    x[it.global_id()] *= scale;
  });
}

RACY(local_counter) {
  auto counts = ramp<int>(4);
  clk::parallel_for(clk::groups(32, 8), [=](clk::item<1> it) {
    CLK_LOCAL int count;
    if (it.local_id() == 0) count = 0;
    it.barrier();
    count += 1;
    it.barrier();
    if (it.local_id() == 0) counts[it.group_id()] = count;
  });
}

RACY(local_histogram_cleared_without_barrier) {
  auto values = indexes(32, 8);
  clk::buffer<int> bins(8);
  clk::parallel_for(clk::groups(32, 8), [=](clk::item<1> it) {
    CLK_LOCAL int mine[8];
    mine[it.local_id()] = 0;
    clk::atomic_ref(mine[values[it.global_id()]]) += 1;
    it.barrier();
    clk::atomic_ref(bins[it.local_id()]) += mine[it.local_id()];
  });
}

CLK_KERNEL void smooth(clk::item<1> it, std::span<const float> in, std::span<float> out) {
  CLK_LOCAL float tile[10];
  const size_t me = it.local_id(), i = it.global_id();
  tile[me + 1] = in[i + 1];
  it.barrier();
  if (me == 0) tile[0] = in[i];
  if (me == 7) tile[9] = in[i + 2];
  if (me < 2) tile[me + 1] *= 2;
  out[i] = tile[me] + tile[me + 1] + tile[me + 2];
}

RACY(named_stencil_changed_after_barrier) {
  auto in = ramp(18), out = ramp(16);
  clk::launch<smooth>(clk::groups(16, 8), in, out);
}

RACY(barrier_inside_guard) {
  auto x = ramp(16);
  clk::parallel_for(clk::groups(16, 16), [=](clk::item<1> it) {
    CLK_LOCAL float part[16];
    const size_t me = it.local_id();
    part[me] = x[me];
    it.barrier();
    for (size_t step = 8; step > 0; step /= 2) {
      if (me < step) {
        part[me] += part[me + step];
        it.barrier();
      }
    }
    x[me] = part[me];
  });
}

RACY(return_before_barrier) {
  const size_t n = at_run_time(13);
  auto x = ramp(n);
  clk::parallel_for(clk::groups(clk::round_up(n, 8), 8), [=](clk::item<1> it) {
    CLK_LOCAL float tile[8];
    if (it.global_id() >= n) return;
    tile[it.local_id()] = x[it.global_id()];
    it.barrier();
    x[it.global_id()] -= tile[0];
  });
}

RACY(barrier_in_loop_of_own_length) {
  auto x = ramp(8);
  clk::parallel_for(clk::groups(8, 8), [=](clk::item<1> it) {
    for (size_t k = 0; k < it.local_id(); ++k) {
      x[it.global_id()] += 1;
      it.barrier();
    }
  });
}

RACY(collective_in_one_branch) {
  auto x = ramp(16);
  clk::parallel_for(clk::groups(16, 8), [=](clk::item<1> it) {
    if (it.local_id() % 2 == 0) x[it.global_id()] = it.any(x[it.global_id()] > 3);
  });
}

RACY(barrier_guarded_by_data) {
  auto x = ramp(8);
  clk::parallel_for(clk::groups(8, 8), [=](clk::item<1> it) {
    if (x[it.global_id()] > 4) {
      it.barrier();
      x[it.global_id()] = 0;
    }
  });
}
