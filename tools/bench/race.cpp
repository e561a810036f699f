#include "race.hpp"

#include <cstdio>

namespace bench {

scoreboard::scoreboard(round_count rounds) : rounds_(rounds) {
  std::puts("| job | clk, ms | of copy bandwidth | peer | peer, ms | clk / peer | target |");
  std::puts("| --- | ---: | ---: | --- | ---: | ---: | --- |");
}

void scoreboard::hold(const std::string& job, std::size_t bytes, double tolerance,
                      const std::deque<contender>& contenders) {
  const std::vector<double> times = median_times({contenders.begin(), contenders.end()}, rounds_);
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
