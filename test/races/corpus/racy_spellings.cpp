// Races as they are written in ports of serial programs.
#include <cmath>
#include <numeric>

#include "corpus.hpp"

namespace {

struct particle {
  float x, v;
};

struct matrix {
  clk::buffer<float> values;
  int columns;

  float& operator()(int row, int column) const { return values[row * columns + column]; }
};

clk::buffer<particle> some_particles(int count) {
  std::vector<particle> all;
  for (float at = 1; std::ssize(all) < count; ++at) all.push_back({at * at, -at});
  return clk::buffer<particle>(all);
}

}  // namespace

RACY(pivot_row_divided_by_its_pivot) {
  const int n = at_run_time(6);
  auto a = ramp(n * n, 2);
  for (int k = 0; k < n; ++k) clk::parallel_for(n, [=](int j) { a[k * n + j] /= a[k * n + k]; });
}

RACY(pivot_row_from_the_pivot_on) {
  const int n = at_run_time(6);
  auto a = ramp(n * n, 2);
  for (int k = 0; k < n; ++k)
    clk::parallel_for(n - k, [=](int j) { a[k * n + k + j] /= a[k * n + k]; });
}

RACY(pivot_column_of_a_matrix_class) {
  const int n = at_run_time(6);
  const matrix a{ramp(n * n, 2), n};
  for (int k = 0; k < n; ++k) clk::parallel_for(n, [=](int i) { a(i, k) /= a(k, k); });
}

RACY(elimination_that_includes_the_pivot_row) {
  const int n = at_run_time(6), k = at_run_time(2);
  auto a = ramp(n * n, 2);
  clk::parallel_for(n, [=](int i) {
    const float factor = a[i * n + k] / a[k * n + k];
    for (int j = 0; j < n; ++j) a[i * n + j] -= factor * a[k * n + j];
  });
}

RACY(elimination_that_overwrites_its_factor) {
  const int n = at_run_time(6), k = at_run_time(2);
  auto a = ramp(n * n, 2);
  clk::parallel_for({n, n}, [=](int i, int j) {
    if (i != k) a[i * n + j] -= a[i * n + k] * a[k * n + j];
  });
}

RACY(normalised_by_a_chosen_element) {
  auto x = ramp(16, 2);
  const int largest = at_run_time(9);
  clk::parallel_for(x.size(), [=](size_t i) { x[i] /= x[largest]; });
}

RACY(normalised_in_a_buffer_of_unrelated_size) {
  const int n = at_run_time(16), largest = at_run_time(9);
  auto x = ramp(n, 2);
  clk::parallel_for(n, [=](int i) { x[i] /= x[largest]; });
}

RACY(normalised_by_the_last_element) {
  auto x = ramp(at_run_time(16), 2);
  clk::parallel_for(x.size(), [=](size_t i) { x[i] /= x.back(); });
}

RACY(centred_on_a_mean_of_the_same_buffer) {
  const int n = at_run_time(8);
  auto x = ramp(n);
  clk::parallel_for(n, [=](int i) { x[i] -= std::accumulate(x.begin(), x.end(), 0.F) / 8; });
}

static float spring(const particle& a, const particle& b) { return 2 * (b.x - a.x) - a.v; }

RACY(particles_moved_while_others_read_them) {
  const int n = at_run_time(8);
  auto p = some_particles(n);
  clk::parallel_for(n, [=](int i) {
    float force = 0;
    for (int j = 0; j < n; ++j) force += spring(p[i], p[j]);
    p[i].x += force;
  });
}

RACY(equal_and_opposite_forces) {
  const int n = at_run_time(8);
  auto p = some_particles(n);
  clk::parallel_for(n, [=](int i) {
    for (int j = i + 1; j < n; ++j) {
      const float force = p[j].x - p[i].x;
      p[i].v += force;
      p[j].v -= force;
    }
  });
}

RACY(copy_of_a_neighbour_that_is_changing) {
  auto p = some_particles(9);
  clk::parallel_for(8, [=](int i) {
    const particle next = p[i + 1];
    p[i].v = next.v * 2;
  });
}

static particle moved(particle p) {
  p.x += p.v;
  return p;
}

RACY(whole_struct_stored_while_a_member_is_read) {
  auto p = some_particles(9);
  auto gaps = ramp(8);
  clk::parallel_for(8, [=](int i) {
    p[i] = moved(p[i]);
    gaps[i] = spring(p[i], p[i + 1]);
  });
}

RACY(reversed_over_the_whole_length) {
  std::vector<int> v{1, 2, 3, 4, 5, 6};
  clk::parallel_for(v.size(), [&](size_t i) { std::swap(v[i], v[v.size() - 1 - i]); });
}

RACY(fluxes_added_to_both_cells_of_a_face) {
  const int n = at_run_time(8);
  auto u = ramp(n + 1), flux = ramp(n);
  clk::parallel_for(n, [=](int face) {
    float* const cells = &u[face];
    cells[0] -= flux[face];
    cells[1] += flux[face];
  });
}

RACY(product_parallel_over_the_inner_index) {
  const int n = at_run_time(4);
  const matrix a{ramp(n * n), n}, b{ramp(n * n), n}, c{ramp(n * n), n};
  clk::parallel_for({n, n, n}, [=](int i, int j, int k) { c(i, j) += a(i, k) * b(k, j); });
}

RACY(scratch_row_shared_by_all_rows) {
  const int n = at_run_time(6);
  auto a = ramp(n * n);
  std::vector<float> row(n);
  clk::parallel_for(n, [&](int i) {
    std::copy_n(a.begin() + i * n, n, row.begin());
    for (int j = 0; j < n; ++j) a[i * n + j] = row[n - 1 - j];
  });
}

RACY(knapsack_in_one_row) {
  const int capacity = at_run_time(12), weight = at_run_time(2);
  auto best = ramp<int>(capacity + 1);
  clk::parallel_for(capacity + 1, [=](int w) {
    if (w >= weight) best[w] = std::max(best[w], best[w - weight] + 50);
  });
}

RACY(forward_substitution_over_rows) {
  const int n = at_run_time(6);
  auto l = ramp(n * n), x = ramp(n);
  clk::parallel_for(n, [=](int i) {
    float sum = x[i];
    for (int j = 0; j < i; ++j) sum -= l[i * n + j] * x[j];
    x[i] = sum / l[i * n + i];
  });
}

RACY(appended_through_a_plain_counter) {
  auto x = ramp(16), out = ramp(32);
  auto count = ramp<int>(1, 0);
  clk::parallel_for(x.size(), [=](size_t i) {
    if (x[i] > 4) out[count[0]++] = x[i];
  });
}

RACY(bounds_widened_in_a_shared_struct) {
  auto x = ramp(16, 5);
  auto bounds = some_particles(1);
  clk::parallel_for(x.size(), [=](size_t i) {
    particle& box = bounds[0];
    box.x = std::fmax(box.x, x[i]);
  });
}

RACY(symmetrised_over_both_triangles) {
  const int n = at_run_time(5);
  const matrix a{ramp(n * n), n};
  clk::parallel_for({n, n}, [=](int i, int j) { a(i, j) = (a(i, j) + a(j, i)) / 2; });
}

RACY(column_sums_parallel_over_rows) {
  const size_t rows = at_run_time(4), columns = at_run_time(5);
  auto a = ramp(rows * columns), sums = ramp(columns);
  clk::parallel_for(rows, [=](size_t r) {
    const std::span<const float> row = std::span<const float>(a).subspan(r * columns, columns);
    std::transform(row.begin(), row.end(), sums.begin(), sums.begin(), std::plus<>{});
  });
}

RACY(periodic_stencil_in_place) {
  const int n = at_run_time(8);
  auto u = ramp(n);
  clk::parallel_for(n, [=](int i) { u[i] = u[(i + n - 1) % n] + u[(i + 1) % n]; });
}

RACY(reference_to_either_of_two_shared_totals) {
  auto x = ramp<int>(16), totals = ramp<int>(2);
  clk::parallel_for(16, [=](int i) {
    int& total = x[i] > 3 ? totals[0] : totals[1];
    total += 1;
  });
}

RACY(pivot_row_of_a_constant_size) {
  auto a = ramp(36, 2);
  for (int k = 0; k < 6; ++k) clk::parallel_for(6, [=](int j) { a[k * 6 + j] /= a[k * 6 + k]; });
}

RACY(pivot_row_in_a_query) {
  const int n = at_run_time(6);
  auto a = ramp(n * n, 2);
  for (int k = 0; k < n; ++k)
    clk::iota(k, n) | clk::for_each([=](int j) { a[k * n + j] /= a[k * n + k]; });
}

RACY(projection_taken_from_its_own_column_too) {
  const int rows = at_run_time(6), columns = at_run_time(4), k = at_run_time(1);
  auto a = ramp(rows * columns);
  clk::parallel_for(columns, [=](int j) {
    float dot = 0;
    for (int i = 0; i < rows; ++i) dot += a[i * columns + k] * a[i * columns + j];
    for (int i = 0; i < rows; ++i) a[i * columns + j] -= dot * a[i * columns + k];
  });
}

RACY(neighbour_read_on_the_way_to_a_sum) {
  auto x = ramp(601);
  const auto take_next = [=](int i) { return std::exchange(x[i], 0.F) + x[i + 1]; };
  (void)(clk::iota(600) | clk::transform(take_next) | clk::sum());
}
