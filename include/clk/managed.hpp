// For programs that are built with MANAGED. Without it, plain memory never leaves the host.
#pragma once

#include <cstddef>

namespace clk {

/// Makes plain memory current on the host, and lifts its protection until the next launch that uses
/// it. Call it before a raw system call, or another device's driver, reads or writes it.
void bring_home(const void* first, std::size_t bytes);

namespace detail {

/// Whether a device has a current copy of any plain memory. It takes no lock, and loads no driver.
bool holds_device_memory() noexcept;

/// Whether a device has a current copy of the byte at `address`.
bool is_on_device(const void* address);

}  // namespace detail
}  // namespace clk
