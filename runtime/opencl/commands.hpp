// Fills and copies within a device, in pieces small enough for any driver.
#pragma once

#include <cstddef>
#include <span>

#include "opencl/api.hpp"
#include "support/interval_set.hpp"

namespace clk::detail::opencl {

/// Where the first command of an operation goes, and what it must wait for.
struct command_target {
  cl_command_queue queue;
  cl_uint wait_count;
  const cl_event* wait_list;
};

/// `first` is null if there is only one.
struct command_events {
  event_handle first;
  event_handle last;
};

/// The pattern's size is a power of two, up to 128.
command_events enqueue_fill(command_target to, cl_mem memory, interval bytes,
                            std::span<const std::byte> pattern);

command_events enqueue_copy(command_target to, cl_mem source, interval bytes, cl_mem destination,
                            std::size_t offset);

}  // namespace clk::detail::opencl
