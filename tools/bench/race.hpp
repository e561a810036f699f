// Races several ways to do one job, and checks what each computes.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <deque>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "timing.hpp"

namespace bench {

struct contender : timed_job {
  std::string name;
  std::function<double()> error;  // of the last run
  std::optional<double> target;   // for clk's time over this one's

  contender& reset_by(std::function<void()> action) {
    reset = std::move(action);
    return *this;
  }

  /// Sets the target, if it `applies` to this device.
  contender& at_most(double ratio, bool applies = true) {
    if (applies) target = ratio;
    return *this;
  }
};

/// Prints the table's rows. The first race must be a copy: its best time is the full bandwidth.
class scoreboard {
 public:
  explicit scoreboard(round_count rounds);

  /// The first contender is clk. `bytes` is the least that the job must move, or 0 if moot.
  void hold(const std::string& job, std::size_t bytes, double tolerance,
            const std::deque<contender>& contenders);

  [[nodiscard]] bool clk_was_right() const { return clk_was_right_; }
  [[nodiscard]] double copy_gigabytes_per_second() const { return copy_bytes_per_ms_ / 1e6; }

 private:
  round_count rounds_;
  double copy_bytes_per_ms_ = 0;
  bool clk_was_right_ = true;
};

/// The largest difference, relative where the expected value exceeds 1.
template <class T>
double largest_error(const std::vector<T>& actual, const std::vector<T>& expected) {
  constexpr double hopeless = std::numeric_limits<double>::infinity();
  if (actual.size() != expected.size()) return hopeless;
  double largest = 0;
#pragma omp parallel for reduction(max : largest)
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const auto wanted = static_cast<double>(expected[i]);
    const double error =
        std::abs(static_cast<double>(actual[i]) - wanted) / std::max(1.0, std::abs(wanted));
    largest = std::max(largest, std::isnan(error) ? hopeless : error);
  }
  return largest;
}

/// The contenders for one job, each of which must give `expected`.
template <class T>
class race {
 public:
  explicit race(std::vector<T> expected, double tolerance = 0)
      : expected_(std::move(expected)), tolerance_(tolerance) {}

  /// `result` is a vector, an array with `to_vector`, one value, or a function that gives a vector.
  template <class Result>
  contender& add(std::string name, const Result& result, std::function<void()> run) {
    const auto error = [this, &result] { return largest_error(fetch(result), expected_); };
    return contenders_.emplace_back(contender{{std::move(run)}, std::move(name), error, {}});
  }
  template <class Result>
  void add(std::string, const Result&&, std::function<void()>) = delete;

  /// Keeps a contender's data until the race is over.
  template <class Data, class... Argument>
  Data& keep(Argument&&... arguments) {
    const auto data = std::make_shared<Data>(std::forward<Argument>(arguments)...);
    kept_.push_back(data);
    return *data;
  }

  void hold(scoreboard& board, const std::string& job, std::size_t bytes = 0) const {
    board.hold(job, bytes, tolerance_, contenders_);
  }

 private:
  template <class Result>
  static std::vector<T> fetch(const Result& result) {
    if constexpr (requires { result.to_vector(); }) {
      return result.to_vector();
    } else if constexpr (requires { result(); }) {
      return result();
    } else if constexpr (requires { result.size(); }) {
      return result;
    } else {
      return {static_cast<T>(result)};
    }
  }

  std::vector<T> expected_;
  double tolerance_;
  std::deque<contender> contenders_;
  std::vector<std::shared_ptr<void>> kept_;
};

}  // namespace bench
