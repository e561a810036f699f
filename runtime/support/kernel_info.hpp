// The runtime's own copy of a kernel's description, which outlives the plug-in it came from.
#pragma once

#include <atomic>
#include <chrono>
#include <clk/detail/abi.hpp>
#include <clk/detail/index_space.hpp>
#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/size_history.hpp"

namespace clk::detail {
namespace opencl {
struct build_slot;
}

struct tuning_record;

struct kernel_info {
  struct site {
    std::string location;
    std::string message;  // empty for an index out of range
    bool signed_index;
  };

  struct piece {
    std::string name;
    std::string text;
  };

  std::string name;
  std::string location;
  std::string entry;
  std::string source;
  std::vector<site> sites;
  kernel_traits traits;
  std::vector<schedule> schedules;
  std::vector<given_size> sizes;
  std::size_t fixed_sizes = 0;
  size_history history;
  // See `step_desc`. Types that are spelt alike have the same address.
  std::vector<piece> step_source;
  std::vector<step_parameter> step_parameters;
  std::once_flag tuning_made;
  tuning_record* tuning = nullptr;

  // What launches have shown: see `operation::quiet`.
  std::atomic<bool> has_run{false};
  mutable std::atomic<bool> needs_events{false};
  std::atomic<int> awaited_launches{0};  // see `may_fail_later`
  std::atomic<std::chrono::duration<float>> host_pace{
      std::chrono::seconds(1)};  // of one item or group
  // What summaries could save it, and how many proved launches would repay its scans.
  std::atomic<std::uint64_t> repeated_indexes{0};
  std::atomic<std::int64_t> scan_debt{0};

  std::mutex slots_mutex;                           // for adding one
  std::atomic<opencl::build_slot*> slots{nullptr};  // a list of the variants asked for so far

  /// "file:line: `problem` (name)", for what is wrong with a launch as a whole.
  [[nodiscard]] std::string about(std::string_view problem) const;

  /// "`where`: `problem` (work-item 3 of name)". `counters` may be empty, and `space` is that of a
  /// placed launch.
  [[nodiscard]] std::string about_item(std::string_view where, std::string_view problem,
                                       std::span<const std::uint64_t> counters,
                                       const index_space* space = nullptr) const;
};

inline bool needs_no_checks(const kernel_traits& traits, proof proved) {
  return proved >= (traits.faults_when_proved ? proof::contents : proof::all);
}

inline bool can_fault(const kernel_traits& traits, proof proved) {
  return traits.takes_fault_log && !needs_no_checks(traits, proved);
}

/// Descriptions with equal contents share one, so reloading a plug-in builds nothing again.
kernel_info& info_for(const kernel_desc& desc);

/// The indexes by which the program knows a work-item, with commas. `space` is null unless the
/// launch is placed.
std::string own_indexes(std::span<const std::uint64_t> counters, const index_space* space);

std::string describe_bad_index(std::uint64_t index, bool is_signed, std::uint64_t size);

}  // namespace clk::detail
