// The table by which a kernel finds the host's addresses on its device. The prelude's heap.cl reads
// it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "managed/placements.hpp"
#include "managed/reach.hpp"

namespace clk::detail::heap {

struct placed_region {
  interval addresses;
  pool_place place;
};

class heap_table {
 public:
  /// For a driver that runs on the host's cores, and so reads the allocator's own entries.
  heap_table(opencl::device& owner, std::span<const interval> objects);
  /// All `pages` must be pooled. Both kinds check pointers against these `objects`.
  heap_table(const placements& places, const interval_set& pages,
             std::span<const placed_region> foreign, std::span<const interval> objects);

  [[nodiscard]] const opencl::memory& on_device() const { return *memory_; }

  /// What kernels have written since the last call: whole pages and whole regions.
  interval_set take_writes();

 private:
  void send(opencl::device& owner, std::vector<std::uint64_t>& words);

  std::optional<opencl::memory> memory_;
  std::vector<interval> flagged_;  // in the order of their flags; the heap's have one for each page
  std::size_t flag_count_ = 1;
  std::size_t flags_offset_ = 0;
};

}  // namespace clk::detail::heap
