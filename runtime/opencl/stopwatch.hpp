// Times a few commands on the device, with no wait, and without slowing their queue's others: they
// take a detour through a queue that keeps times.
#pragma once

#include <chrono>
#include <mutex>
#include <optional>

#include "opencl/commands.hpp"

namespace clk::detail::opencl {

class stopwatch {
 public:
  using seconds = std::chrono::duration<double>;

  /// Where the commands must go instead. It holds until `stop`.
  command_target start(command_target to, cl_command_queue timing_queue);
  /// Gives the event that stands for them on their own queue. `first` may be null.
  event_handle stop(cl_event first, cl_event last);

  bool has_stopped();
  /// Nothing until they have finished. It is negative if they failed.
  std::optional<seconds> elapsed();

 private:
  cl_command_queue own_queue_ = nullptr;
  cl_command_queue timing_queue_ = nullptr;
  event_handle before_;
  cl_event awaited_ = nullptr;

  std::mutex mutex_;
  event_handle first_;
  event_handle last_;
};

}  // namespace clk::detail::opencl
