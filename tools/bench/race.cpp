#include "race.hpp"

#include <omp.h>

#include <chrono>
#include <cstdio>

namespace bench {
namespace {

double milliseconds_of(const contender& runner) {
  runner.reset();
  const auto start = std::chrono::steady_clock::now();
  runner.run();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  return time.count();
}

/// The contenders take turns, so that a disturbance hits them alike. Each turn opens with an
/// untimed run, which builds kernels and takes the device over from the previous contender.
std::vector<double> median_times(const std::deque<contender>& contenders, round_count rounds) {
  std::vector<std::vector<double>> times(contenders.size());
  const auto enough = std::chrono::steady_clock::now() + std::chrono::seconds(3);
  const auto goes_on = [&](int round) {
    return round < rounds.fewest ||
           (round < rounds.most && std::chrono::steady_clock::now() < enough);
  };
  for (int round = 0; goes_on(round); ++round) {
    for (std::size_t c = 0; c < contenders.size(); ++c) {
      omp_pause_resource_all(omp_pause_soft);  // idle OpenMP threads would spin
      milliseconds_of(contenders[c]);
      times[c].push_back(milliseconds_of(contenders[c]));
    }
  }
  std::vector<double> medians;
  for (std::vector<double>& own : times) {
    std::ranges::sort(own);
    medians.push_back(own[own.size() / 2]);
  }
  return medians;
}

}  // namespace

scoreboard::scoreboard(round_count rounds) : rounds_(rounds) {
  std::puts("| job | clk, ms | of copy bandwidth | peer | peer, ms | clk / peer | target |");
  std::puts("| --- | ---: | ---: | --- | ---: | ---: | --- |");
}

void scoreboard::hold(const std::string& job, std::size_t bytes, double tolerance,
                      const std::deque<contender>& contenders) {
  const std::vector<double> times = median_times(contenders, rounds_);
  const auto moved = static_cast<double>(bytes);
  if (copy_bytes_per_ms_ == 0) copy_bytes_per_ms_ = moved / std::ranges::min(times);

  const auto print_error = [&](const contender& runner) {
    const double error = runner.error();
    if (error > tolerance) std::printf(" (wrong by %.2g)", error);
    return error > tolerance;
  };
  std::printf("| %s | %.4g", job.c_str(), times[0]);
  if (print_error(contenders[0])) clk_was_right_ = false;
  std::printf(" | ");
  if (bytes != 0) std::printf("%.0f%% ", 100 * moved / times[0] / copy_bytes_per_ms_);

  for (std::size_t c = 1; c < contenders.size(); ++c) {
    const contender& peer = contenders[c];
    const double ratio = times[0] / times[c];
    std::printf("%s| %s | %.4g", c > 1 ? "| | | " : "", peer.name.c_str(), times[c]);
    if (print_error(peer) && peer.name.starts_with("clk")) clk_was_right_ = false;
    std::printf(" | %.3f | ", ratio);
    if (peer.target) std::printf("%g, %s ", *peer.target, ratio <= *peer.target ? "met" : "missed");
    std::puts("|");
  }
  std::fflush(stdout);
}

}  // namespace bench
