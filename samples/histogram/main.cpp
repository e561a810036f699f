// Counts the sums of three dice twice: with a work-group kernel, and with a query.
#include <algorithm>
#include <clk/clk.hpp>
#include <iomanip>
#include <iostream>
#include <string>

constexpr std::size_t bins = 19;
constexpr std::size_t group_size = 64;

/// Each group counts in local memory first, so few atomics reach the shared result.
clk::buffer<unsigned> count_in_groups(const clk::buffer<int>& values) {
  clk::buffer<unsigned> counts(bins);
  const clk::groups shape(clk::round_up(values.size(), group_size), group_size);

  clk::parallel_for(shape, [=](clk::item<1> it) {
    CLK_LOCAL unsigned own[bins];
    const std::size_t id = it.local_id();
    if (id < bins) own[id] = 0;
    it.barrier();
    if (it.global_id() < values.size()) clk::atomic_ref(own[values[it.global_id()]]) += 1;
    it.barrier();
    if (id < bins) clk::atomic_ref(counts[id]) += own[id];
  });
  return counts;
}

int roll_three_dice(int turn) {
  clk::rng random(/*seed=*/6, /*stream=*/turn);
  int sum = 0;
  for (int die = 0; die < 3; ++die) sum += random.uniform_int(1, 6);
  return sum;
}

int main() {
  const auto sums =
      clk::iota(1'000'000) | clk::transform(clk::fn<roll_three_dice>) | clk::to_buffer();

  const auto by_kernel = count_in_groups(sums);
  const auto by_query = sums | clk::histogram(bins);

  for (std::size_t sum = 3; sum < bins; ++sum) {
    std::cout << std::setw(2) << sum << std::setw(8) << by_kernel[sum] << ' '
              << std::string(by_kernel[sum] / 2500, '#') << '\n';
  }
  const bool agree = std::ranges::equal(by_kernel, by_query);
  std::cout << "the kernel and the query " << (agree ? "agree" : "differ") << '\n';
  return agree ? 0 : 1;
}
