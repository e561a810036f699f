// Allocations that were freed while a device had them, kept as they are for the next request of
// their size. A time loop that allocates its temporaries in each step then moves none of them.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "support/interval_set.hpp"

namespace clk::detail::heap {

/// False if it is not worth keeping.
bool keep_spare(interval bytes) noexcept;

/// Whether there has ever been one.
inline constinit std::atomic<bool> has_spares{false};

/// The address of one; else 0.
std::uintptr_t take_spare(std::size_t bytes) noexcept;

/// The oldest one while there are too many, which the caller must free; else 0.
std::uintptr_t take_excess_spare() noexcept;

}  // namespace clk::detail::heap
