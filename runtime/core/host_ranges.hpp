// Ordinary host memory that a launch reaches.
#pragma once

#include <clk/detail/abi.hpp>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <thread>
#include <vector>

#include "host/memory.hpp"
#include "opencl/memory.hpp"
#include "support/interval_set.hpp"

namespace clk::detail {

struct host_range_use {
  interval addresses;
  std::size_t read_only_tail;  // bytes at its end, such as a string's terminator
  access how;
  std::size_t unit = 1;          // no scalar in it is narrower
  bool overwritten = false;      // its old contents do not matter
  std::size_t stored_bytes = 0;  // from its start, which the kernel is sure to store to
};

inline void* pointer_to(std::uintptr_t address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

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

/// Host ranges as a device sees them. Ranges that overlap or touch share one memory object, as on
/// the host, and so do those that one of `unbroken` joins.
///
/// Other threads may be writing what the kernel leaves alone. So where it may or may not store, the
/// host keeps what it sent, and takes back only what differs from that.
class device_view {
 public:
  /// Copies them in, unless the device works in place.
  device_view(opencl::device& target, std::span<const host_range_use> ranges,
              std::span<const interval> unbroken);

  struct place {
    const opencl::memory* memory;
    std::uint64_t offset;
  };
  [[nodiscard]] place find(const host_range_use& range) const {
    return find(range.addresses.begin);
  }

  /// Call it once the kernel has finished.
  void copy_back() const;

 private:
  struct region {
    interval addresses;
    std::uintptr_t origin;  // the address that the memory's first byte stands for
    opencl::memory memory;
  };

  struct snapshot {
    interval addresses;
    std::size_t unit;
    std::unique_ptr<host::block> bytes;
  };

  void add_region(opencl::device& target, interval addresses);
  void copy_in(std::span<const host_range_use> ranges);
  [[nodiscard]] place find(std::uintptr_t address) const;

  std::vector<region> regions_;
  interval_set stored_;
  std::vector<snapshot> snapshots_;
};

}  // namespace clk::detail
