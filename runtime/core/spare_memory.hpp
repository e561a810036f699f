// Gives back the memory that the runtime holds for no buffer, before it reports a lack of any.
#pragma once

#include "support/out_of_memory.hpp"

namespace clk::detail {

/// Waits for the launches that keep dropped buffers alive, and empties the pools of the host and of
/// all devices. Says whether that freed anything.
bool release_all_spare_memory();

/// `attempt` must be safe to repeat.
template <class Attempt>
auto retry_with_more_memory(const Attempt& attempt) {
  try {
    return attempt();
  } catch (const out_of_memory&) {
    if (!release_all_spare_memory()) throw;
  }
  return attempt();
}

}  // namespace clk::detail
