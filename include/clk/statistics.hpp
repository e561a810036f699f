#pragma once

#include <cstdint>

namespace clk {

/// What the whole process has done so far.
struct counters {
  std::uint64_t launches;         // of any size but zero; one that runs in slices counts once
  std::uint64_t allocations;      // buffers created, not counting empty ones
  std::uint64_t bytes_to_device;  // a device that shares the host's memory moves nothing
  std::uint64_t bytes_to_host;
  std::uint64_t programs_compiled;
  std::uint64_t programs_from_cache;
  std::uint64_t fused_launches;               // those that ran in one kernel with others
  std::uint64_t launches_proved_by_contents;  // whose indexes from memory needed no checks
};

[[nodiscard]] counters statistics();

}  // namespace clk
