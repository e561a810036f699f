// Gets plain memory ready for one run of a kernel, and accounts for what that wrote.
#pragma once

#include <memory>

#include "core/managed_memory.hpp"

namespace clk::detail::heap {

/// For a device with its own memory.
std::unique_ptr<managed_run> start_remote_run(const arguments& args, lane& target);

/// For a driver that works on the host's memory. Null if the kernel follows no stored pointer.
std::unique_ptr<managed_run> start_run_in_place(const arguments& args, lane& target);

/// Brings home what the host's cores are about to use.
void open_arguments(const arguments& args);

}  // namespace clk::detail::heap
