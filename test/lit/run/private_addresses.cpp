// Each item of a group keeps its own variables, however their addresses travel.
// RUN: %{run-gcc} && %{on-each-device}
#include <span>

#include "expect.hpp"

namespace {

struct counter {
  int* total;
};

/// Too long for a driver to inline at each of its calls.
template <int Rounds = 40>
void stir(const counter& into, int by, std::span<const int> steps) {
  *into.total += steps[(*into.total + by) & 3] * by;
  if constexpr (Rounds > 0) stir<Rounds - 1>(into, by, steps);
}

template <class Before>
void expect_kept_past_barrier(Before before, int line = __builtin_LINE()) {
  const clk::buffer<int> kept(8);
  clk::parallel_for(clk::groups(8, 8), [=](clk::item<1> it) {
    const int value = before(static_cast<int>(it.global_id()));
    it.barrier();
    kept[it.global_id()] = value;
  });
  std::vector<double> wanted(8);
  for (int i = 0; i < 8; ++i) wanted[i] = before(i);
  expect_values(kept, wanted, line);
}

}  // namespace

int main() {
  const clk::buffer<int> steps{1, 2, 3, 4};
  expect_kept_past_barrier([](int i) {
    int even = 0, odd = 0;
    int* const table[] = {&even, &odd};
    *table[i & 1] = i;
    return even;
  });
  expect_kept_past_barrier([=](int i) {
    int first = 0, second = 1;
    stir({&first}, i, steps);
    stir({&second}, i + 1, steps);
    return first - second;
  });
  expect_kept_past_barrier([=](int i) {
    int cells[4];
    int* at = cells;
    for (int k = 0; k < steps[3]; ++k) *at++ = i + k;
    int* const table[] = {cells, at - 1};
    ++*table[i & 1];
    return cells[0];
  });
  return failures;
}
