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
