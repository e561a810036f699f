// Ordinary host memory that a launch reaches.
#pragma once

#include <clk/detail/abi.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <thread>
#include <vector>

#include "opencl/memory.hpp"
#include "support/interval_set.hpp"

namespace clk::detail {

struct host_range_use {
  interval addresses;
  std::size_t read_only_tail;  // bytes at its end, such as a string's terminator
  access how;
  bool overwritten = false;  // its old contents do not matter
};

/// Waits until no other thread's launch conflicts with `ranges`, and keeps it so for its lifetime.
/// Otherwise one launch's copy back could undo another's writes.
class host_range_turn {
 public:
  explicit host_range_turn(std::span<const host_range_use> ranges);
  host_range_turn(const host_range_turn&) = delete;
  host_range_turn& operator=(const host_range_turn&) = delete;
  ~host_range_turn();

 private:
  [[nodiscard]] bool conflicts_with(const host_range_turn& other) const;

  std::span<const host_range_use> ranges_;
  std::thread::id thread_ = std::this_thread::get_id();
};

/// Host ranges as a device sees them. Ranges that overlap share one memory object, as on the host.
class device_view {
 public:
  /// Copies them in, unless the device works in place.
  device_view(opencl::device& target, std::span<const host_range_use> ranges);

  struct place {
    const opencl::memory* memory;
    std::uint64_t offset;
  };
  [[nodiscard]] place find(const host_range_use& range) const;

  /// Call it once the kernel has finished.
  void copy_back() const;

 private:
  struct region {
    interval addresses;
    std::uintptr_t origin;  // the address that the memory's first byte stands for
    opencl::memory memory;
  };

  std::span<const host_range_use> ranges_;
  std::vector<region> regions_;
};

}  // namespace clk::detail
