// One enqueue of a kernel whose arguments are set.
#pragma once

#include <array>
#include <cstddef>

#include "core/operation.hpp"
#include "opencl/geometry.hpp"
#include "opencl/program.hpp"
#include "support/box.hpp"

namespace clk::detail {

/// Hold the program's binder while it exists.
class kernel_command {
 public:
  kernel_command(opencl::program& built, int rank, const box& piece,
                 const opencl::geometry& geometry);

  /// Whether a driver with `quirk::links_at_enqueue` has yet to make code for it.
  [[nodiscard]] bool is_new() const { return !program_.has_run(kind()); }

  /// Call it with the lock of `work`'s lane. `refusal` is the message if the driver finds the
  /// groups too large, and is empty if it cannot.
  [[nodiscard]] opencl::event_handle enqueue(const operation& work, opencl::command_target to,
                                             bool wants_event,
                                             const std::string& refusal = {}) const;

 private:
  [[nodiscard]] opencl::grid_kind kind() const;

  opencl::program& program_;
  int rank_;
  std::array<std::size_t, 3> global_{};
  std::array<std::size_t, 3> local_{};
};

bool is_one_enqueue(const launch_shape& shape, const opencl::geometry& geometry);

/// Whether the driver can start such a launch without the dynamic loader.
bool is_loaded(const lane& target, opencl::program& built, const launch_shape& shape,
               const opencl::geometry& geometry);

}  // namespace clk::detail
