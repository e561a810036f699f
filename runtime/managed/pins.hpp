// Memory that a system call is using. On a protected page that would fail, and raise no signal.
#pragma once

#include <clk/detail/abi.hpp>
#include <cstddef>

#include "support/interval_set.hpp"

namespace clk::detail::heap {

/// Brings memory home, and keeps launches from protecting it for its lifetime.
class pin {
 public:
  pin() = default;
  pin(const void* first, std::size_t bytes, access how) { add(first, bytes, how); }
  pin(const pin&) = delete;
  pin& operator=(const pin&) = delete;
  ~pin();

  /// What lies between several pieces is kept unprotected too.
  void add(const void* first, std::size_t bytes, access how);

 private:
  struct pin_slot* slot_ = nullptr;
};

/// Ask only after marking their allocation as known to a device, which makes a later pin wait.
bool is_pinned(interval pages);

/// For a forked child, which has none of the threads that held them.
void drop_all_pins();

}  // namespace clk::detail::heap
