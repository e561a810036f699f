// Copies between the host and a device. They block, and the caller has waited for the commands that
// they depend on.
#pragma once

#include <cstddef>

#include "opencl/memory.hpp"

namespace clk::detail::opencl {

void upload(const memory& to, std::size_t offset, const void* from, std::size_t bytes);
void download(const memory& from, std::size_t offset, void* to, std::size_t bytes);

/// The same for the runtime's own few bytes, which neither the counters nor the profile show.
void write_bytes(const memory& to, std::size_t offset, const void* from, std::size_t bytes);
void read_bytes(const memory& from, std::size_t offset, void* to, std::size_t bytes);

}  // namespace clk::detail::opencl
