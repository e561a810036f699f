// Runs one launch on one kind of device.
#pragma once

#include <clk/detail/launch.hpp>
#include <clk/error.hpp>
#include <cstddef>
#include <cstdint>

#include "core/arguments.hpp"
#include "core/lane.hpp"
#include "core/operation.hpp"
#include "support/box.hpp"
#include "support/kernel_info.hpp"
#include "support/text.hpp"

namespace clk::detail {

/// A request that has passed the checks common to all devices.
struct checked_launch {
  const launch_request& request;
  kernel_info& kernel;
  const arguments& args;
  lane& target;
  bool is_read_at_once;  // see `submit_for_host`
};

inline void check_local_memory(const checked_launch& launch, std::size_t bytes) {
  const device_properties& device = launch.target.device();
  if (bytes > device.local_memory_size) {
    throw error(launch.kernel.about(concat("a group needs ", bytes, " bytes of local memory, but ",
                                           device.name, " has ", device.local_memory_size)));
  }
}

class launcher {
 public:
  /// Starts `part` of the launch, whose indexes are consecutive. If the launch reaches host memory,
  /// the result is retired.
  virtual operation_ptr run(const box& part) = 0;

  /// Call it after the last part, even if that failed: it brings results back to host ranges.
  virtual void finish() {}

 protected:
  ~launcher() = default;
};

}  // namespace clk::detail
