// Race-free kernels that rely on a relation which the kernel itself does not show.
#include <cassert>
#include <cmath>

#include "corpus.hpp"

RACE_FREE(at_most_four_channels) {
  const int channels = at_run_time(3);
  auto rgba = ramp(64);
  clk::parallel_for(16, [=](int i) {
    for (int c = 0; c < channels; ++c) rgba[4 * i + c] *= 2;
  });
}

RACE_FREE(channels_tested_inside_the_loop) {
  const int channels = at_run_time(3);
  auto rgba = ramp(64);
  clk::parallel_for(16, [=](int i) {
    for (int c = 0; c < 8; ++c) {
      if (c < channels) rgba[4 * i + c] *= 2;
    }
  });
}

RACE_FREE(short_lists_in_fixed_slots) {
  auto lengths = indexes(8, 5);
  auto slots = ramp(32);
  clk::parallel_for(8, [=](int i) {
    for (int k = 0; k < lengths[i]; ++k) slots[4 * i + k] += 1;
  });
}

RACE_FREE(narrow_image_in_fixed_rows) {
  const int h = at_run_time(4), w = at_run_time(6);
  auto image = ramp(h * 8);
  clk::parallel_for({h, w}, [=](int y, int x) { image[y * 8 + x] += 1; });
}

RACE_FREE(wide_launch_guarded_to_fixed_rows) {
  const int w = at_run_time(6);
  auto image = ramp(32);
  clk::parallel_for({4, 16}, [=](int y, int x) {
    if (x < w) image[y * 8 + x] += 1;
  });
}

RACE_FREE(groups_guarded_to_fixed_rows) {
  const size_t h = at_run_time(4), w = at_run_time(3);
  auto image = ramp(16);
  clk::parallel_for(clk::groups({clk::round_up(h, 4), clk::round_up(w, 4)}, {4, 4}),
                    [=](clk::item<2> it) {
                      const size_t y = it.global_id(0), x = it.global_id(1);
                      if (y < h && x < w) image[y * 4 + x] += 1;
                    });
}

RACE_FREE(fold_a_few_items) {
  const size_t count = at_run_time(5);
  auto x = ramp(16);
  clk::parallel_for(clk::groups(16, 16), [=](clk::item<1> it) {
    if (it.local_id() < count) x[it.local_id()] += x[it.local_id() + 8];
  });
}

RACE_FREE(reverse_with_unrelated_half) {
  const int n = at_run_time(16), half = at_run_time(8);
  auto x = ramp(n);
  clk::parallel_for(half, [=](int i) { std::swap(x[i], x[n - 1 - i]); });
}

RACE_FREE(flip_square_image) {
  const int n = at_run_time(6), half = at_run_time(3);
  auto m = ramp(n * n);
  clk::parallel_for({half, n},
                    [=](int y, int x) { std::swap(m[y * n + x], m[(n - 1 - y) * n + x]); });
}

RACE_FREE(mirror_with_half_in_a_variable) {
  int h = at_run_time(4), w = at_run_time(7);
  int half = w / 2;
  auto m = ramp(h * w);
  clk::parallel_for({h, half},
                    [=](int y, int x) { std::swap(m[y * w + x], m[y * w + w - 1 - x]); });
}

RACE_FREE(ring_with_unknown_mask) {
  const unsigned mask = at_run_time(15), head = at_run_time(5);
  auto ring = ramp(16);
  clk::parallel_for(16, [=](unsigned i) { ring[(head + i) & mask] += 1; });
}

RACE_FREE(ring_with_unknown_size) {
  const size_t n = at_run_time(6), head = at_run_time(5);
  auto ring = ramp(8);
  clk::parallel_for(n, [=](size_t i) { ring[(head + i) % ring.size()] += 1; });
}

RACE_FREE(bitonic_step_over_pairs) {
  const unsigned j = at_run_time(4), below = at_run_time(3);
  auto x = indexes(16, 16);
  clk::parallel_for(8, [=](unsigned t) {
    const unsigned low = (t & ~below) << 1 | (t & below), high = low | j;
    if (x[low] > x[high]) std::swap(x[low], x[high]);
  });
}

RACE_FREE(bit_reversal) {
  auto x = ramp(16);
  clk::parallel_for(16, [=](unsigned i) {
    unsigned mirror = 0;
    for (unsigned bit = 0; bit < 4; ++bit) mirror |= (i >> bit & 1) << (3 - bit);
    if (i < mirror) std::swap(x[i], x[mirror]);
  });
}

RACE_FREE(gray_code) {
  auto x = ramp(16);
  clk::parallel_for(16, [=](unsigned i) { x[i ^ i >> 1] += 1; });
}

RACE_FREE(packed_triangle) {
  const int n = at_run_time(5);
  auto packed = ramp(15);
  clk::parallel_for({n, n}, [=](int r, int c) {
    if (c <= r) packed[r * (r + 1) / 2 + c] += 1;
  });
}

enum class Order { forward, backward };

RACE_FREE(index_chosen_by_mode) {
  const auto order = static_cast<Order>(at_run_time(1));
  auto x = ramp(16);
  clk::parallel_for(16, [=](int i) {
    int to = 0;
    switch (order) {
      case Order::forward:
        to = i;
        break;
      case Order::backward:
        to = 15 - i;
        break;
    }
    x[to] += 1;
  });
}

RACE_FREE(one_item_chosen_by_data) {
  auto x = ramp(16), total = ramp(1);
  clk::parallel_for(16, [=](int i) {
    const bool is_mine = x[i] > 0 && i == 0;
    if (is_mine) total[0] += 1;
  });
}

RACE_FREE(last_item_writes) {
  auto x = ramp(16), total = ramp(1);
  clk::parallel_for(x.size(), [=](size_t i) {
    if (i + 1 >= x.size()) total[0] += x[i];
  });
}

RACE_FREE(search_for_unique_key) {
  auto keys = indexes(16, 16);
  clk::buffer<int> where(1);
  clk::parallel_for(16, [=](int i) {
    if (keys[i] == 5) where[0] = i;
  });
}

RACE_FREE(interval_that_holds_a_value) {
  auto edges = ramp(17);
  clk::buffer<int> where(1);
  clk::parallel_for(16, [=](int i) {
    if (edges[i] <= 4.5F && 4.5F < edges[i + 1]) where[0] = i;
  });
}

RACE_FREE(colours_from_memory) {
  auto colours = indexes(16, 2);
  auto u = ramp(18);
  clk::parallel_for(16, [=](int i) {
    if (colours[i] == 1) u[i + 1] = u[i] + u[i + 2];
  });
}

RACE_FREE(shortest_paths_step) {
  const int n = at_run_time(3), k = at_run_time(1);
  clk::buffer<int> d(std::vector{0, 1, 9, 1, 0, 1, 9, 1, 0});
  clk::parallel_for({n, n}, [=](int i, int j) {
    const int through = d[i * n + k] + d[k * n + j];
    if (through < d[i * n + j]) d[i * n + j] = through;
  });
}

RACE_FREE(every_item_stores_the_size) {
  auto x = ramp(16), size = ramp(2);
  clk::parallel_for(x.size(), [=](size_t) {
    size[0] = x.size();
    size[1] = std::sqrt(x[0]);
  });
}

RACE_FREE(halo_loaded_twice) {
  auto in = ramp(9), out = ramp(8);
  clk::parallel_for(clk::groups(8, 8), [=](clk::item<1> it) {
    CLK_LOCAL float tile[9];
    const size_t me = it.local_id();
    tile[me] = in[me];
    tile[me + 1] = in[me + 1];
    it.barrier();
    out[me] = tile[me] + tile[me + 1];
  });
}

RACE_FREE(whole_group_stores_its_sum) {
  auto x = ramp(16), sums = ramp(2);
  clk::parallel_for(clk::groups(16, 8),
                    [=](clk::item<1> it) { sums[it.group_id()] = it.reduce(x[it.global_id()]); });
}

RACE_FREE(one_group_of_run_time_size) {
  const size_t n = at_run_time(8);
  auto x = ramp(n);
  clk::parallel_for(clk::groups(n, n), [=](clk::item<1> it) {
    const float next = x[(it.local_id() + 1) % n];
    it.barrier();
    x[it.local_id()] = next;
  });
}

RACE_FREE(group_size_known_only_to_the_kernel) {
  const size_t side = at_run_time(4);
  auto out = ramp(16);
  clk::parallel_for(clk::groups({side, side}, {side, side}), [=](clk::item<2> it) {
    CLK_LOCAL float tile[64];
    tile[it.local_id(0) * 8 + it.local_id(1)] = it.local_linear_id();
    it.barrier();
    out[it.local_linear_id()] = tile[it.local_id(1) * 8 + it.local_id(0)];
  });
}

RACE_FREE(assert_before_barrier) {
  const size_t n = at_run_time(16);
  auto x = ramp(n);
  clk::parallel_for(clk::groups(clk::round_up(n, 8), 8), [=](clk::item<1> it) {
    assert(it.global_id() < n);
    const float first = x[it.group_id() * 8];
    it.barrier();
    x[it.global_id()] -= first;
  });
}

RACE_FREE(barrier_guarded_by_global_index) {
  auto x = ramp(32);
  clk::parallel_for(clk::groups(32, 8), [=](clk::item<1> it) {
    if (it.global_id() >= 16) return;
    const float first = x[it.group_id() * 8];
    it.barrier();
    x[it.global_id()] -= first;
  });
}

RACE_FREE(work_queue_of_each_group) {
  auto x = ramp(32);
  clk::buffer<int> next(1);
  clk::parallel_for(clk::groups(16, 8), [=](clk::item<1> it) {
    CLK_LOCAL int job;
    while (true) {
      if (it.local_id() == 0) job = clk::atomic_ref(next[0])++;
      it.barrier();
      const int mine = job;
      it.barrier();
      if (mine >= 4) break;
      x[mine * 8 + it.local_id()] *= 2;
    }
  });
}

RACE_FREE(items_take_turns) {
  auto x = ramp(8), total = ramp(1);
  clk::parallel_for(clk::groups(8, 8), [=](clk::item<1> it) {
    for (size_t turn = 0; turn < 8; ++turn) {
      if (it.local_id() == turn) total[0] += x[turn];
      it.barrier();
    }
  });
}

RACE_FREE(unsigned_count_down) {
  auto x = ramp(33);
  clk::parallel_for(8, [=](unsigned i) {
    for (unsigned k = 4; k > 0; --k) x[4 * i + k] += 1;
  });
}

RACE_FREE(loop_left_by_break) {
  auto x = ramp(32);
  clk::parallel_for(8, [=](int i) {
    for (int k = 0; k < 100; ++k) {
      if (k == 4) break;
      x[4 * i + k] += 1;
    }
  });
}

static void advance(int& cursor) { cursor += 8; }

RACE_FREE(cursor_moved_by_a_helper) {
  auto x = ramp(32);
  clk::parallel_for(8, [=](int i) {
    int cursor = i;
    for (int k = 0; k < 4; ++k, advance(cursor)) x[cursor] += 1;
  });
}

template <class Kernel>
static void run_items(size_t count, const Kernel& kernel) {
  clk::parallel_for(count, kernel);
}

RACE_FREE(one_item_through_a_wrapper) {
  auto total = ramp(1);
  run_items(1, [=](size_t) { total[0] += 1; });
}

RACE_FREE(one_item_in_a_variable) {
  size_t items = 1;
  auto total = ramp(1);
  clk::parallel_for(items, [=](size_t i) { total[0] += i; });
}

RACE_FREE(size_changed_before_the_launch) {
  int items = 16, offset = 1;
  auto x = ramp(16);
  items /= 2;
  offset = items;
  clk::parallel_for(items, [=](int i) { x[i] += x[i + offset]; });
}

struct Flags {
  char seen;
  char done;
};

RACE_FREE(two_items_share_a_struct) {
  clk::buffer<Flags> flags(4);
  clk::parallel_for(8, [=](int i) {
    Flags& both = flags[i / 2];
    ++(i % 2 == 0 ? both.seen : both.done);
  });
}

RACE_FREE(first_of_each_run_writes) {
  auto keys = ramp<int>(16), totals = ramp<int>(4);
  clk::parallel_for(keys.size(), [=](size_t i) {
    if (i % 4 == 0) totals[i / 4] += keys[i];
  });
}
