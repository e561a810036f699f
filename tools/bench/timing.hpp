// Times several ways to do one job, side by side.
#pragma once

#include <chrono>
#include <functional>
#include <vector>

namespace bench {

struct timed_job {
  std::function<void()> run;            // returns when the work is complete
  std::function<void()> reset = [] {};  // before each run, untimed
};

/// A short job gets more than the fewest, since one disturbance can span many of its rounds.
struct round_count {
  int fewest;
  int most;
  std::chrono::milliseconds enough{3000};
};

/// In milliseconds. The jobs take turns, so that a disturbance hits them alike.
std::vector<double> median_times(const std::vector<timed_job>& jobs, round_count rounds);

/// Makes each launch wait for the variant that it would get in a long run.
void time_only_best_variants();

}  // namespace bench
