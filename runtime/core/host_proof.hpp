// Proves the indexes of a small call whose data are on the host, so that it can run as plain C++.
#pragma once

#include <clk/detail/abi.hpp>

namespace clk::detail {

/// For a kernel of one index. It reads the indexes that come from memory, if they are few.
bool can_fail_on_host(const kernel_desc& desc, const void* kernel, std::size_t size);

}  // namespace clk::detail
