// Work on all of the host's cores.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace clk::detail::host {

std::size_t thread_count();

/// Cuts `[0, size)` into pieces of `piece` and calls `body(first, last)` for each. After an
/// exception no more pieces start, and the first one thrown is rethrown.
void for_each_piece(std::uint64_t size, std::uint64_t piece,
                    const std::function<void(std::uint64_t, std::uint64_t)>& body);

/// The size of a piece for work that is as light as copying.
std::size_t memory_piece(std::size_t bytes, std::size_t multiple);

/// The two ranges may overlap.
void copy(void* to, const void* from, std::size_t bytes);

/// Reads `from` only once, so the two copies are equal even if it is changing.
void copy_twice(std::byte* to, std::byte* also_to, const std::byte* from, std::size_t bytes);

/// `bytes` is a multiple of `pattern_size`.
void fill(void* to, std::size_t bytes, const void* pattern, std::size_t pattern_size);

}  // namespace clk::detail::host
