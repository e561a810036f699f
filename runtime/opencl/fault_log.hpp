// Where a queue's kernels report faults. It mirrors `clk_fault_log` in the prelude's launch.cl.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "host/memory.hpp"
#include "opencl/memory.hpp"
#include "support/kernel_info.hpp"

namespace clk::detail::opencl {

/// Each launch in flight has its own record, so one read at a wait serves all the launches before
/// it.
class fault_log {
 public:
  static constexpr std::size_t slots = 512;
  /// A site that no kernel has; see loop_check.hpp.
  static constexpr std::uint32_t loops_cut_short = UINT32_MAX;

  /// Which 32-bit word of the log holds the site of launch number `serial`.
  static std::uint32_t site_word(std::uint64_t serial) {
    return serial % slots * sizeof(record) / sizeof(std::uint32_t);
  }

  /// A wait reads a log sooner if it `is_near_host`, but each item that fails then takes long.
  fault_log(device& owner, std::size_t sink_bytes, bool is_near_host);

  [[nodiscard]] const memory& on_device() const { return memory_; }
  [[nodiscard]] std::size_t sink_bytes() const { return sink_bytes_; }

  [[nodiscard]] bool needs_fetching() const { return !memory_.is_host_memory(); }

  /// Waits for `queue`, and says whether its launches `first` to `last` had no faults. Unlike the
  /// other members it needs no lock. Passing on a yes spares `take` a fetch.
  [[nodiscard]] bool is_clean(cl_command_queue queue, std::uint64_t first,
                              std::uint64_t last) const;
  void note_clean_through(std::uint64_t last) {
    fetched_through_ = std::max(fetched_through_, last);
  }

  /// Describes and clears the fault of the queue's launch number `serial`, if it had one. Launches
  /// are asked about in order, and all up to `finished` have finished.
  std::optional<std::string> take(std::uint64_t serial, std::uint64_t finished,
                                  const kernel_info& kernel, int rank, const index_space* space);

 private:
  struct record {
    std::uint32_t site;
    std::uint32_t caller;
    std::uint64_t index;
    std::uint64_t size;
    std::array<std::uint64_t, 3> item;
  };

  [[nodiscard]] std::size_t bytes() const { return slots * sizeof(record) + 2 * sink_bytes_; }
  [[nodiscard]] record* records() const { return reinterpret_cast<record*>(on_host_.data()); }

  std::size_t sink_bytes_;
  host::block on_host_;
  memory memory_;
  std::uint64_t fetched_through_ = 0;
};

}  // namespace clk::detail::opencl
