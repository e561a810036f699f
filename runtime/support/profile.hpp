// Counters that are always kept, and the timings that CLK_PROFILE asks for.
#pragma once

#include <atomic>
#include <chrono>
#include <clk/statistics.hpp>
#include <cstdint>
#include <string_view>

#include "support/kernel_info.hpp"

namespace clk::detail {

using profile_clock = std::chrono::steady_clock;

void count(std::uint64_t counters::* counter, std::uint64_t amount = 1);

bool profiling();

/// Whether devices must time their commands: for the profile, or for `event::duration`.
bool timing_commands();
void start_timing_commands();

/// A stretch of time on one row of the trace. Its strings last as long as the process.
struct activity {
  const kernel_info* kernel;  // null for a transfer, fill, copy or build
  std::string_view label;     // names those
  std::uint64_t bytes;
  std::string_view device;
  std::string_view track;
  profile_clock::time_point start;
  std::chrono::nanoseconds duration;
};

/// Does nothing unless `profiling()`.
void record(const activity& finished);

/// Prints the table, or writes the trace.
void report_profile();

}  // namespace clk::detail
