// Race-free kernels over structs: items read some members of their neighbours, and write others.
#include <array>
#include <cmath>

#include "corpus.hpp"

namespace {

struct vec2 {
  float x, y;
};

vec2 operator-(const vec2& a, const vec2& b) { return {a.x - b.x, a.y - b.y}; }
float length_squared(const vec2& v) { return v.x * v.x + v.y * v.y; }

struct body {
  vec2 position, velocity;
  float mass, density;

  [[nodiscard]] float distance_to(const body& other) const {
    return std::sqrt(length_squared(position - other.position));
  }
};

struct cell {
  int now, next;
};

clk::buffer<body> some_bodies(int count) {
  std::vector<body> all;
  for (float at = 1; std::ssize(all) < count; ++at) all.push_back({{at, -at}, {1, at}, at, at});
  return clk::buffer<body>(all);
}

clk::buffer<cell> some_cells(int count) {
  std::vector<cell> all;
  for (int at = 1; at <= count; ++at) all.push_back({at, -at});
  return clk::buffer<cell>(all);
}

}  // namespace

static float pull(const body& on, const body& by) {
  return by.mass * (by.position.x - on.position.x);
}

RACE_FREE(forces_through_const_references) {
  const int n = at_run_time(8);
  auto bodies = some_bodies(n);
  clk::parallel_for(n, [=](int i) {
    float force = 0;
    for (int j = 0; j < n; ++j) force += pull(bodies[i], bodies[j]);
    bodies[i].velocity.x += force;
  });
}

RACE_FREE(density_through_a_const_method) {
  auto bodies = some_bodies(8);
  clk::parallel_for(bodies.size(), [=](size_t i) {
    float sum = 0;
    for (const body& other : bodies) sum += other.mass / (1 + bodies[i].distance_to(other));
    bodies[i].density = sum;
  });
}

static int is_alive(const cell& c) { return c.now % 3 == 0 ? 1 : 0; }

RACE_FREE(two_generations_in_one_struct) {
  const int w = at_run_time(6), h = at_run_time(5);
  auto grid = some_cells(w * h);
  clk::parallel_for({h - 2, w - 2}, [=](int y, int x) {
    int alive = 0;
    for (int dy = 0; dy < 3; ++dy) {
      for (int dx = 0; dx < 3; ++dx) alive += is_alive(grid[(y + dy) * w + x + dx]);
    }
    grid[(y + 1) * w + x + 1].next = alive;
  });
}

static float stretch(const body& a, const body& b) { return a.distance_to(b) - 1; }
static float tension(const body& left, const body& middle, const body& right) {
  return stretch(middle, right) - stretch(left, middle);
}

RACE_FREE(springs_through_nested_helpers) {
  const int n = at_run_time(8);
  auto chain = some_bodies(n);
  clk::parallel_for(n - 2, [=](int i) {
    chain[i + 1].velocity.y += tension(chain[i], chain[i + 1], chain[i + 2]);
  });
}

RACE_FREE(lambda_that_takes_references) {
  const int n = at_run_time(8);
  auto bodies = some_bodies(n);
  const auto is_heavier = [](const auto& a, const auto& b) { return a.mass * 2 > b.mass + 1; };
  clk::parallel_for(n, [=](int i) {
    int rank = 0;
    for (int j = 0; j < n; ++j) rank += is_heavier(bodies[j], bodies[i]);
    bodies[i].density = static_cast<float>(rank);
  });
}

static bool operator<(const cell& a, const cell& b) { return a.now < b.now; }

RACE_FREE(rank_by_an_operator) {
  auto cells = some_cells(8);
  clk::parallel_for(8, [=](int i) {
    cells[i].next = static_cast<int>(
        std::count_if(cells.begin(), cells.end(), [&](const cell& c) { return c < cells[i]; }));
  });
}

static vec2 towards(const body& from, const body& to) { return to.position - from.position; }

RACE_FREE(helper_that_returns_a_struct) {
  auto bodies = some_bodies(8);
  clk::parallel_for(8,
                    [=](int i) { bodies[i].velocity = towards(bodies[i], bodies[(i + 1) % 8]); });
}

static void attract(body& self, const body& other) { self.velocity.x += pull(self, other); }

RACE_FREE(helper_that_changes_its_own_and_reads_another) {
  const int n = at_run_time(8);
  auto bodies = some_bodies(n);
  clk::parallel_for(n, [=](int i) {
    for (int j = 0; j < n; ++j) {
      if (j != i) attract(bodies[i], bodies[j]);
    }
  });
}

RACE_FREE(structured_binding_of_a_neighbour) {
  auto cells = some_cells(9);
  clk::parallel_for(8, [=](int i) {
    const auto& [now, next] = cells[i + 1];
    cells[i].next = now;
  });
}

static int gap(const cell& a, const cell& b) { return std::abs(a.now - b.now) + 1; }

RACE_FREE(structs_in_local_memory) {
  auto out = ramp<int>(16);
  clk::parallel_for(clk::groups(16, 8), [=](clk::item<1> it) {
    CLK_LOCAL cell tile[8];
    const size_t id = it.local_id();
    tile[id].now = out[it.global_id()];
    it.barrier();
    tile[id].next = gap(tile[id], tile[7 - id]);
    it.barrier();
    out[it.global_id()] = tile[(id + 1) % 8].next;
  });
}

static int after_a_barrier(clk::item<1> it, const int& value) {
  it.barrier();
  return value + 1;
}

RACE_FREE(reference_that_is_read_after_a_barrier) {
  auto out = ramp<int>(8);
  clk::parallel_for(clk::groups(8, 8), [=](clk::item<1> it) {
    CLK_LOCAL int tile[8];
    tile[it.local_id()] = out[it.global_id()];
    out[it.global_id()] = after_a_barrier(it, tile[7 - it.local_id()]);
  });
}

static int doubled_first(const std::pair<int, int>& p) { return 2 * p.first + p.first / 3; }

RACE_FREE(pairs_in_a_vector) {
  std::vector<std::pair<int, int>> pairs{{1, 2}, {3, 4}, {5, 6}, {7, 8}};
  clk::parallel_for(pairs.size(), [&](size_t i) {
    pairs[i].second = doubled_first(pairs[pairs.size() - 1 - i]);
  });
}

RACE_FREE(query_that_reads_other_members) {
  auto bodies = some_bodies(8);
  bodies | clk::for_each([=](body& self) { self.density = pull(self, bodies[0]); });
}

RACE_FREE(reference_to_either_of_two_own_elements) {
  const int n = at_run_time(8);
  auto x = ramp<int>(n), totals = ramp<int>(2 * n);
  clk::parallel_for(n, [=](int i) {
    int& total = x[i] > 3 ? totals[2 * i] : totals[2 * i + 1];
    total += 1;
  });
}

RACE_FREE(index_of_either_of_two_own_elements) {
  const int n = at_run_time(8);
  auto x = ramp<int>(n), totals = ramp<int>(2 * n);
  clk::parallel_for(n, [=](int i) {
    int where = i;
    if (x[i] > 3) where = n + i;
    totals[where] += 1;
  });
}

RACE_FREE(scatter_of_a_product_of_gathers) {
  auto list = indexes(8, 8), next = indexes(8, 8);
  auto in = ramp(8), weight = ramp(8), out = ramp(8);
  clk::parallel_for(list.size(), [=](size_t i) {
    const int e = list[i];
    out[e] = in[next[e]] * weight[e];
  });
}

RACE_FREE(pivot_row_right_of_the_pivot) {
  const int n = at_run_time(6);
  auto a = ramp(n * n);
  for (int k = 0; k + 1 < n; ++k) {
    clk::parallel_for(n - k - 1, [=](int j) { a[k * n + k + 1 + j] /= a[k * n + k]; });
    clk::parallel_for(n, [=](int j) {
      if (j > k) a[k * n + j] /= a[k * n + k];
    });
    clk::parallel_for(k, [=](int j) { a[k * n + j] /= a[k * n + k]; });
  }
}

RACE_FREE(elimination_below_the_pivot) {
  const int n = at_run_time(6);
  auto a = ramp(n * n);
  for (int k = 0; k + 1 < n; ++k) {
    clk::parallel_for(n, [=](int i) {
      if (i == k) return;
      const float factor = a[i * n + k] / (a[k * n + k] + 100);
      for (int j = 0; j < n; ++j) a[i * n + j] -= factor * a[k * n + j];
    });
  }
}

RACE_FREE(scale_kept_behind_the_elements) {
  const int n = at_run_time(6), where = at_run_time(7);
  clk::buffer<float> x(n + 2, 3);
  clk::parallel_for(n, [=](int i) { x[i] /= x[where]; });
  clk::parallel_for(n, [=](int i) { x[i] /= x[n]; });
}

RACE_FREE(shortest_paths_that_skip_the_pivot) {
  const int n = at_run_time(5);
  auto d = ramp(n * n);
  for (int k = 0; k < n; ++k) {
    clk::parallel_for({n, n}, [=](int i, int j) {
      const float through = d[i * n + k] + d[k * n + j];
      if (through < d[i * n + j]) d[i * n + j] = through;
    });
  }
}

RACE_FREE(rows_divided_by_an_extra_column) {
  const int n = at_run_time(6), width = at_run_time(7), last = at_run_time(6);
  auto a = ramp(n * width);
  clk::parallel_for({n, n}, [=](int i, int j) { a[i * width + j] /= a[i * width + last]; });
}

RACE_FREE(pivot_row_copied_to_the_others) {
  const int n = at_run_time(6), k = at_run_time(1);
  auto a = ramp(n * n);
  clk::parallel_for(n, [=](int i) {
    if (i != k) std::copy_n(&a[k * n], n, &a[i * n]);
  });
}
