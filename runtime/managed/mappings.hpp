// The memory outside the heap that a pointer may lead into: a stack, static data, a buffer, a
// mapping.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "support/interval_set.hpp"

namespace clk::detail::heap {

/// It reads the system's list at most once, so it should not outlive one launch.
class mappings {
 public:
  /// The smallest piece that is sure to hold all of the object or array at `address`, which may be
  /// its end. Empty if nothing can be read there.
  interval around(std::uintptr_t address);

  /// For one pointer, where `around` would save time over many by giving a larger piece.
  static interval closely_around(std::uintptr_t address);

 private:
  interval listed_around(std::uintptr_t address);

  std::optional<std::vector<interval>> listed_;
  std::vector<interval> found_;  // in those
  bool is_close_ = false;
};

/// The segment of a program or a library that holds `address`; else empty.
interval segment_around(std::uintptr_t address);

/// Without the part of this thread's stack that no caller uses.
interval live_part(interval mapping);

}  // namespace clk::detail::heap
