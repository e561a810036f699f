// Race-free functions that queries run.
#include "corpus.hpp"

RACE_FREE(for_each_index_and_element) {
  auto x = ramp(16), y = ramp(16);
  clk::iota(16) | clk::for_each([=](int i) { y[i] += x[i]; });
  x | clk::for_each([](float& value) { value *= 2; });
  clk::iota(8) | clk::for_each([=](int i) { x[i] += x[i + 8]; });
  clk::iota(1) | clk::for_each([=](int i) { y[0] += i; });
}

RACE_FREE(transform_that_reads_neighbours) {
  auto x = ramp(16), seen = ramp(16);
  const auto difference = [=](int i) {
    seen[i] += 1;
    return x[i + 1] - x[i];
  };
  (void)(clk::iota(15) | clk::transform(difference) | clk::to_buffer());
}

RACE_FREE(first_and_last_of_an_iota) {
  const int n = at_run_time(6);
  auto totals = ramp(2);
  clk::iota(3, n) | clk::for_each([=](int i) {
    if (i <= 3) totals[0] += 1;
    if (i + 1 >= n) totals[1] += 1;
  });
}

RACE_FREE(even_indexes_of_a_stored_query) {
  auto x = ramp(16);
  const auto even = clk::iota(at_run_time(8)) | clk::transform([](int i) { return 2 * i; });
  even | clk::for_each([=](int i) { x[i] += x[i + 1]; });
}

RACE_FREE(field_updated_on_the_way_to_a_maximum) {
  auto u = ramp(600);
  (void)(clk::iota(600) | clk::transform([=](int i) { return u[i] += 1; }) | clk::max());
}

RACE_FREE(stores_through_a_zip) {
  auto x = ramp(16), y = ramp(16);
  clk::zip(x, y) | clk::for_each([](auto both) { std::get<1>(both) += std::get<0>(both); });
}

static void scale_by_the_first(const auto& later, const clk::buffer<float>& x) {
  later | clk::for_each([=](int i) { x[i] /= x[0]; });
}

RACE_FREE(iota_out_of_sight_that_skips_zero) { scale_by_the_first(clk::iota(1, 8), ramp(8)); }

RACE_FREE(last_of_an_iota_in_a_zip) {
  const int n = at_run_time(8);
  auto x = ramp(n), last = ramp(1);
  clk::zip(clk::iota(n), x) | clk::for_each([=](int i, float value) {
    if (i >= n - 1) last[0] += value;
  });
}
