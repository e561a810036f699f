// Race-free kernels with clamps, ratios and invariants, and launches written in other ways.
#include "corpus.hpp"

struct Grid {
  int cells;
  int last;
};

RACE_FREE(clamp_that_never_bites) {
  const Grid grid{at_run_time(16), at_run_time(15)};
  auto x = ramp(16);
  clk::parallel_for(grid.cells, [=](int i) { x[std::min(i, grid.last)] += 1; });
}

RACE_FREE(last_item_by_a_member) {
  const Grid grid{at_run_time(16), at_run_time(15)};
  auto total = ramp(2);
  clk::parallel_for(grid.cells, [=](int i) {
    if (i >= grid.cells - 1) total[0] += 1;
    if (i >= grid.last) total[1] += 1;
  });
}

RACE_FREE(clamp_to_the_size_of_the_output) {
  auto out = ramp(16), in = ramp(16);
  clk::parallel_for(in.size(), [=](size_t i) { out[std::min(i, out.size() - 1)] = in[i]; });
}

RACE_FREE(spread_out_by_a_ratio) {
  const int from = at_run_time(8), to = at_run_time(20);
  auto in = ramp(from), out = ramp(to);
  clk::parallel_for(from, [=](int i) { out[i * to / from] = in[i]; });
}

RACE_FREE(plain_sum_when_one_item_is_enough) {
  const int n = at_run_time(4), chunk = at_run_time(8), items = at_run_time(1);
  auto total = ramp<int>(1);
  clk::parallel_for(items, [=](int i) {
    if (n <= chunk) {
      total[0] += i;
    } else {
      clk::atomic_ref(total[0]) += i;
    }
  });
}

RACE_FREE(shortest_paths_in_local_memory) {
  clk::buffer<int> d(std::vector{0, 1, 9, 1, 0, 1, 9, 1, 0});
  clk::parallel_for(clk::groups({3, 3}, {3, 3}), [=](clk::item<2> it) {
    CLK_LOCAL int tile[3][3];
    const size_t y = it.local_id(0), x = it.local_id(1);
    tile[y][x] = d[y * 3 + x];
    for (size_t k = 0; k < 3; ++k) {
      it.barrier();
      const int through = tile[y][k] + tile[k][x];
      if (through < tile[y][x]) tile[y][x] = through;
    }
    d[y * 3 + x] = tile[y][x];
  });
}

RACE_FREE(one_item_from_a_host_lambda) {
  auto total = ramp(1);
  const auto add = [&](auto amount) {
    clk::parallel_for(1, [=](int i) { total[0] += amount + i; });
  };
  add(2);
}

RACE_FREE(one_item_on_a_queue) {
  auto total = ramp(1);
  clk::queue queue(clk::current_device());
  queue.parallel_for({1, 1}, [=](int y, int x) { total[0] += x + y; }).wait();
}

RACE_FREE(one_group_in_a_variable) {
  auto x = ramp(8);
  const clk::groups shape(8, 8);
  const auto twice = [=](clk::item<1> it) { x[it.local_id()] *= 2 + it.group_id(); };
  clk::parallel_for(shape, twice);
}

RACE_FREE(offset_changed_outside_a_host_lambda) {
  int offset = 1;
  offset *= 8;
  const int half = offset;
  auto x = ramp(16);
  [&] { clk::parallel_for(8, [=](int i) { x[i] += x[i + half]; }); }();
}

struct Status {
  unsigned level : 3;
  unsigned is_done : 1;
};

RACE_FREE(bit_fields_and_bools) {
  clk::buffer<Status> status(8);
  clk::buffer<bool> seen(8);
  clk::parallel_for(8, [=](int i) {
    status[i].level += 1;
    status[i].is_done = seen[i];
    seen[i] = !seen[i];
  });
}

RACE_FREE(table_in_local_memory) {
  auto values = indexes(16, 8);
  auto out = ramp(16);
  clk::parallel_for(clk::groups(16, 8), [=](clk::item<1> it) {
    CLK_LOCAL float squares[8];
    squares[it.local_id()] = it.local_id() * it.local_id();
    it.barrier();
    out[it.global_id()] = squares[values[it.global_id()]];
  });
}

RACE_FREE(stride_from_memory) {
  auto stride = ramp<int>(1, 2);
  auto x = ramp(16);
  clk::parallel_for(8, [=](int i) { x[i * stride[0]] += 1; });
}

RACE_FREE(segments_by_start_and_length) {
  auto x = ramp(12);
  clk::buffer<int> starts(std::vector{0, 3, 8}), lengths(std::vector{3, 5, 4});
  clk::parallel_for(3, [=](int i) {
    for (int k = 0; k < lengths[i]; ++k) x[starts[i] + k] *= 2;
  });
}

RACE_FREE(goto_past_the_update) {
  auto x = ramp(8), total = ramp(1);
  clk::parallel_for(8, [=](int i) {
    if (i != 3) goto own_part;
    total[0] += 1;
  own_part:
    x[i] += 1;
  });
}

RACE_FREE(goto_on_the_one_match) {
  auto x = ramp(16), total = ramp(1);
  clk::parallel_for(4, [=](int i) {
    for (int k = 0; k < 4; ++k) {
      if (x[4 * i + k] == 7) goto found;
    }
    return;
  found:
    total[0] = i;
  });
}
