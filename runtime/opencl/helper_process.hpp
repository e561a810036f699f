// One running build helper. It ends with this object or with the program, whichever is first.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "helper/protocol.hpp"
#include "opencl/device.hpp"

namespace clk::detail::opencl {

/// The program gets no SIGCHLD for it, and its `wait` does not see it. Use it on a thread that
/// blocks signals; each of the helper's own threads can serve one at a time.
class helper_process {
 public:
  explicit helper_process(const device& target);
  helper_process(const helper_process&) = delete;
  helper_process& operator=(const helper_process&) = delete;
  ~helper_process();

  /// Call it first. False if the helper could not be started, or cannot use the device.
  [[nodiscard]] bool await_start(int thread) const;

  /// The binary, which is empty if the build failed. Nothing if the helper is gone.
  [[nodiscard]] std::optional<std::string> build(int thread, const std::string& source,
                                                 const std::string& options) const;

 private:
  std::array<int, helper::threads> sockets_{};
};

}  // namespace clk::detail::opencl
