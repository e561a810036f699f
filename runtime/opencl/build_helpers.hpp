// Builds programs into the cache in other processes, for a driver that builds one at a time in
// each.
//
// A helper needs a context of its own, which takes as long as several builds and some of the
// device's memory. So helpers start one by one while jobs pile up, and end when those run out.
// Nothing waits for them at exit.
#pragma once

#include <atomic>
#include <functional>

#include "opencl/program.hpp"

namespace clk::detail::opencl {

/// Queues a variant that a launch may come to want, for as long as `is_needed` holds.
void guess_with_helpers(const kernel_info& kernel, device& target, const variant& guessed,
                        const std::atomic<bool>& is_needed);

/// Queues a variant that is wanted, and calls `then` on some thread when the cache has it or no
/// helper can build it. Does neither and gives false, if no helper runs and `may_start` is false.
bool build_with_helpers(const kernel_info& kernel, device& target, const variant& wanted,
                        bool may_start, std::function<void()> then);

}  // namespace clk::detail::opencl
