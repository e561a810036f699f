#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>

namespace clk {

/// Makes a launch block and run in slices, which take the indexes in order.
struct launch_options {
  /// Checked before each slice.
  std::stop_token stop{};
  /// Called on the launching thread after each slice, with counts of work-items.
  std::function<void(std::uint64_t done, std::uint64_t total)> progress{};
};

}  // namespace clk
