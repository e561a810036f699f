// Mistakes in the functions that queries run.
#include "corpus.hpp"

RACY(for_each_adds_to_a_total) {
  auto x = ramp(16), total = ramp(1);
  x | clk::for_each([=](float value) { total[0] += value; });
}

RACY(for_each_index_shifts_in_place) {
  auto x = ramp(16);
  clk::iota(15) | clk::for_each([=](int i) { x[i] = x[i + 1]; });
}

RACY(for_each_fills_a_histogram) {
  auto values = indexes(16, 4), bins = ramp<int>(4);
  values | clk::for_each([=](int value) { ++bins[value]; });
}

RACY(transform_counts_its_calls) {
  auto x = ramp(16), calls = ramp(1);
  const auto twice = [=](float value) {
    ++calls[0];
    return 2 * value;
  };
  (void)(x | clk::transform(twice) | clk::to_buffer());
}

RACY(total_changed_on_the_way_to_a_sum) {
  auto x = ramp(600), total = ramp(1);
  (void)(x | clk::transform([=](float value) { return total[0] += value; }) | clk::sum());
}

RACY(scratch_shared_on_the_way_to_a_maximum) {
  auto work = ramp(4);
  const auto cell = [=](int i) {
    for (int k = 0; k < 4; ++k) work[k] = static_cast<float>(i + k);
    return work[i % 4];
  };
  (void)(clk::iota(600) | clk::transform(cell) | clk::max());
}

RACY(filter_counts_what_it_rejects) {
  auto x = ramp<int>(600), rejected = ramp<int>(1);
  const auto is_large = [=](int value) {
    if (value < 500) ++rejected[0];
    return value >= 500;
  };
  (void)(x | clk::filter(is_large) | clk::to_buffer());
}

RACY(search_counts_its_steps) {
  auto steps = ramp<int>(1);
  (void)(clk::iota(600) | clk::any_of([=](int i) { return ++steps[0] < -i; }));
}

RACY(operator_with_shared_scratch) {
  auto x = ramp<int>(600), scratch = ramp<int>(1);
  (void)(x | clk::reduce(0, [=](int a, int b) { return (scratch[0] = a) + b; }));
}

RACY(comparison_counts_its_calls) {
  auto x = ramp<int>(2100), calls = ramp<int>(1);
  clk::sort(x, [=](int a, int b) { return ++calls[0] > 0 && a > b; });
}

RACY(pairs_added_to_their_first_element) {
  auto x = ramp(4), y = ramp(4);
  clk::cartesian_product(x, y) | clk::for_each([](float& a, float b) { a += b; });
}

static float running_total(const auto& source) {
  auto total = ramp(1);
  return source | clk::transform([=](int i) { return total[0] += i; }) | clk::sum();
}

RACY(query_whose_source_is_a_parameter) { running_total(clk::iota(600)); }
