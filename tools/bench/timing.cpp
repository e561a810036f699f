#include "timing.hpp"

#include <omp.h>

#include <algorithm>
#include <cstdlib>

namespace bench {
namespace {

double milliseconds_of(const timed_job& job) {
  job.reset();
  const auto start = std::chrono::steady_clock::now();
  job.run();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  return time.count();
}

}  // namespace

std::vector<double> median_times(const std::vector<timed_job>& jobs, round_count rounds) {
  std::vector<std::vector<double>> times(jobs.size());
  auto enough = std::chrono::steady_clock::time_point::max();
  const auto goes_on = [&](int round) {
    return round < rounds.fewest ||
           (round < rounds.most && std::chrono::steady_clock::now() < enough);
  };
  for (int round = 0; goes_on(round); ++round) {
    for (std::size_t j = 0; j < jobs.size(); ++j) {
      omp_pause_resource_all(omp_pause_soft);  // idle OpenMP threads would spin
      // This run builds kernels, and takes the device over from the previous job.
      milliseconds_of(jobs[j]);
      times[j].push_back(milliseconds_of(jobs[j]));
    }
    if (round == 0) enough = std::chrono::steady_clock::now() + rounds.enough;
  }
  std::vector<double> medians;
  for (std::vector<double>& own : times) {
    std::ranges::sort(own);
    medians.push_back(own[own.size() / 2]);
  }
  return medians;
}

void time_only_best_variants() { setenv("CLK_BUILD", "wait", 0); }

}  // namespace bench
