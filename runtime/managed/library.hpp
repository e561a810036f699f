// What the functions that stand in for the C library's need from the rest of clk-managed.
#pragma once

#include <clk/detail/abi.hpp>

#include "support/interval_set.hpp"

namespace clk::detail::heap {

/// Ends what devices know of an allocation's pages, which are about to be freed or resized.
void forget(interval pages, bool keeps_contents) noexcept;

/// Makes memory current and accessible, if a device may have it.
void open_for_host(interval addresses, access how) noexcept;

/// It is not in a plug-in, under a sanitizer, or behind another allocator. The arena must not be
/// open yet.
bool is_malloc_ours();

/// Puts the handler of page faults first again, if there is one.
void renew_fault_handler() noexcept;

}  // namespace clk::detail::heap
