// Copies between the host and a device. They block, and the caller has waited for the commands that
// they depend on.
#pragma once

#include <cstddef>

#include "opencl/memory.hpp"

namespace clk::detail::opencl {

/// Whether a transfer is large enough to go through pinned memory.
bool is_staged(const device& owner, std::size_t bytes);

void upload(const memory& to, std::size_t offset, const void* from, std::size_t bytes);
/// One that is not staged can instead go on the `queue` of the commands that it depends on.
void download(const memory& from, std::size_t offset, void* to, std::size_t bytes,
              cl_command_queue queue = nullptr);

/// The same for the runtime's own few bytes, which neither the counters nor the profile show.
void write_bytes(const memory& to, std::size_t offset, const void* from, std::size_t bytes);
void read_bytes(const memory& from, std::size_t offset, void* to, std::size_t bytes,
                cl_command_queue queue = nullptr);

}  // namespace clk::detail::opencl
