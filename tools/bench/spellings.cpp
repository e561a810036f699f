// Times the ten spellings of each loop, and prints the slowest one's time over the fastest one's.
#include "spellings.hpp"

#include <algorithm>
#include <cstdio>

#include "timing.hpp"

int main() {
  bench::time_only_best_variants();
  const bool is_gpu = clk::current_device().is_gpu();
  const bench::spelling_inputs small(is_gpu ? 2500 : 500);
  const bench::spelling_inputs large(is_gpu ? 6001 : 2001);
  std::vector<bench::spelt_job> jobs = bench::spelt_jobs(large);
  jobs.front().spellings = bench::products(small);

  std::printf("| job | fastest, ms | slowest / fastest |\n| --- | ---: | ---: |\n");
  for (const auto& [name, spellings] : jobs) {
    std::vector<bench::timed_job> timed;
    timed.reserve(spellings.size());
    for (const auto& launch : spellings) timed.push_back({launch});
    const std::vector<double> times = bench::median_times(timed, {11, 101});
    const auto [fastest, slowest] = std::ranges::minmax(times);
    std::printf("| %s | %.3g | %.2f |\n", name, fastest, slowest / fastest);
  }
}
