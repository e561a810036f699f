// Tries other schedules for a kernel that runs for long with the same sizes, and keeps the fastest.
//
// A trial is one of the program's own launches, timed on the device, so nothing runs twice and
// nothing waits. Rivals are built in the background, one at a time, and only while all that has
// cost a small share of the kernel's time. The verdicts so far are kept in the program cache.
#pragma once

#include <memory>

#include "core/schedule_choice.hpp"
#include "opencl/stopwatch.hpp"

namespace clk::detail {

struct tuned_launch {
  opencl::program* program = nullptr;        // null for the usual one
  std::shared_ptr<opencl::stopwatch> trial;  // if this launch is to be timed
};

/// `usual` is what the launch would run otherwise.
tuned_launch tune(const checked_launch& launch, const schedule_choice& choice,
                  const opencl::variant& usual, std::size_t max_group_size);

}  // namespace clk::detail
