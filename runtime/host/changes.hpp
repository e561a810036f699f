// Applies a kernel's changes to memory that other threads may be writing too.
#pragma once

#include <cstddef>

namespace clk::detail::host {

/// Stores to `to` just those units of `after` that differ from `before`. `unit` is 1, 2, 4 or 8,
/// and divides `bytes`.
void copy_changes(std::byte* to, const std::byte* before, const std::byte* after, std::size_t bytes,
                  std::size_t unit);

}  // namespace clk::detail::host
