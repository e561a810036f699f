// Bounds on the integers in a range that stays unchanged from launch to launch. With them a launch
// can prove indexes that come from memory, and then needs neither their checks nor their verdict.
//
// Only a device with memory of its own has them, since only there does clk hear of every write.
#pragma once

#include <atomic>
#include <clk/detail/abi.hpp>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "core/operation.hpp"
#include "opencl/memory.hpp"
#include "opencl/program.hpp"
#include "support/interval_set.hpp"

namespace clk::detail {

/// Thrown, with nothing enqueued, if another thread changed a range after a launch relied on it.
struct summary_is_stale {};

class summary {
 public:
  summary(interval bytes, const integer_fields& fields, opencl::device& owner)
      : bytes(bytes), fields(fields), owner(owner) {}

  const interval bytes;
  const integer_fields fields;
  opencl::device& owner;
  std::atomic<bool> is_stale{false};

  /// Nothing until a scan has finished.
  std::optional<bounds::interval> known_bounds();

  /// Counts a launch over so many indexes that found no bounds. True if a scan would now pay, and
  /// its kernel is built.
  bool is_worth_a_scan(kernel_info& kernel, std::uint64_t indexes);

  /// Enqueues that scan as a part of `work`. The range starts at `offset` in `memory`.
  void scan(kernel_info& kernel, operation& work, opencl::command_target to,
            const opencl::memory& memory, std::uint64_t offset);

 private:
  std::mutex mutex_;
  std::int64_t launches_ = 0;
  std::uint64_t indexes_ = 0;
  opencl::program* program_ = nullptr;
  operation_ptr scanning_;
  std::optional<opencl::memory> result_;  // of that
  std::optional<bounds::interval> known_;
};

/// Whether the kernel has run on unchanged indexes for long enough to pay for a build.
bool repeats_indexes_often(const kernel_info& kernel);

/// Those of one storage, or of the managed heap, whose lock guards them.
class summaries {
 public:
  /// Adds one if need be.
  std::shared_ptr<summary> of(interval bytes, const integer_fields& fields, opencl::device& owner);

  /// Call it whenever a device's copy of these bytes may change.
  void drop(interval bytes) {
    if (!by_end_.empty()) drop_overlapping(bytes);
  }

 private:
  void drop_overlapping(interval bytes);

  std::multimap<std::size_t, std::shared_ptr<summary>> by_end_;
  std::size_t longest_ = 0;
};

}  // namespace clk::detail
