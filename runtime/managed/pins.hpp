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
  ~pin() {
    if (slot_ != nullptr) release();
  }

  /// What lies between several pieces is kept unprotected too.
  void add(const void* first, std::size_t bytes, access how);

 private:
  void release();

  struct pin_slot* slot_ = nullptr;
};

/// The same until the memory is freed, for what the system may use when no call is under way.
void keep_home(const void* first, std::size_t bytes);

/// The pages among these that must not be protected. Ask only after marking their allocation as
/// known to a device, which makes a later pin wait.
interval_set pinned_pages(interval pages);

/// What calls that are under way have pinned. Its pages may be shared with a device, for reading.
interval_set pinned_for_calls();

/// For a forked child, which has none of the threads that held them.
void drop_all_pins();

}  // namespace clk::detail::heap
