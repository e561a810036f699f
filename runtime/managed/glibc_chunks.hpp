// Finds allocations in glibc's heap, for a process whose `malloc` is not this library's. Copying a
// whole mapping instead would be slow, and would meet memory that is given back meanwhile.
//
// Each chunk starts with two words, of which the second is its size and three flags. Wherever that
// does not add up, these give the mapping as it is.
#pragma once

#include <cstdint>

#include "support/interval_set.hpp"

namespace clk::detail::heap {

/// The allocation that holds `address`, or ends there.
interval chunk_around(interval mapping, std::uintptr_t address);

/// The same for a large one. Small ones get all of the main heap that is in use, as one piece.
interval chunks_around(interval mapping, std::uintptr_t address);

}  // namespace clk::detail::heap
