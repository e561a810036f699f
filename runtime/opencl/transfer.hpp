// Copies between the host and a device. They block, and the caller has waited for the commands that
// they depend on.
#pragma once

#include <cstddef>
#include <functional>

#include "opencl/memory.hpp"
#include "support/interval_set.hpp"

namespace clk::detail::opencl {

/// Whether a transfer is large enough to go through pinned memory.
bool is_staged(const device& owner, std::size_t bytes);

/// A `snapshot` gets exactly the bytes that are sent, even if their source is changing.
void upload(const memory& to, std::size_t offset, const void* from, std::size_t bytes,
            std::byte* snapshot = nullptr);
/// One that is not staged can instead go on the `queue` of the commands that it depends on.
void download(const memory& from, std::size_t offset, void* to, std::size_t bytes,
              cl_command_queue queue = nullptr);
/// Shows `take` each part of the bytes in turn. Parts start at multiples of 4096.
using part_taker = std::function<void(const std::byte* first, interval part)>;
void download(const memory& from, std::size_t offset, std::size_t bytes, const part_taker& take);

/// The same for the runtime's own few bytes, which neither the counters nor the profile show.
void write_bytes(const memory& to, std::size_t offset, const void* from, std::size_t bytes);
void read_bytes(const memory& from, std::size_t offset, void* to, std::size_t bytes,
                cl_command_queue queue = nullptr);

}  // namespace clk::detail::opencl
