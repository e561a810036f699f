// Keeps the memory of the runtime and of drivers out of MANAGED's heap. Its pages may be protected,
// and a fault on them could not be served while their owner holds a lock.
#pragma once

#include <utility>

namespace clk::detail {

extern constinit thread_local bool has_own_allocations;

/// In this scope, and in threads that are started in it, `malloc` is the C library's.
class own_allocations {
 public:
  own_allocations() = default;
  own_allocations(const own_allocations&) = delete;
  own_allocations& operator=(const own_allocations&) = delete;
  ~own_allocations() { has_own_allocations = before_; }

 private:
  bool before_ = std::exchange(has_own_allocations, true);
};

}  // namespace clk::detail
