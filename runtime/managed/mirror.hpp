// All that one kernel can reach from one set of roots, as a device with its own memory has it.
//
// Searching takes as long as the data is large, so a mirror is kept from launch to launch. Only
// pages that have been unprotected can hold changed pointers, and it searches on from those.
#pragma once

#include <optional>
#include <vector>

#include "managed/heap_table.hpp"
#include "managed/reach.hpp"
#include "managed/residency.hpp"

namespace clk::detail::heap {

class mirror {
 public:
  mirror(residency& memory, const heap_use& use, std::span<const root> roots);

  [[nodiscard]] bool serves(const heap_use& use, std::span<const root> roots) const;
  /// Goes on with the search that the constructor began. False if it stopped after `most_objects`.
  bool search(std::size_t most_objects = SIZE_MAX);
  /// Whether its roots are another's, but for pointers that lead into what that has found.
  [[nodiscard]] bool leads_into(const mirror& other) const;
  /// Takes in what has changed, and these roots. False if a new mirror must replace it.
  bool update(std::span<const root> roots);
  [[nodiscard]] bool is_patched() const { return reach_.is_patched(); }
  /// Says that pointers in these pages may have changed.
  void note_changed(interval pages);

  [[nodiscard]] const interval_set& pages() const { return pages_; }
  [[nodiscard]] const interval_set& foreign() const { return reach_.found.foreign; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// Gives all of it a place in the pool. False if there is no room.
  bool place_all();
  /// Sends what the device lacks.
  void send();
  /// Only for memory that it holds.
  [[nodiscard]] place find(interval addresses) const;
  [[nodiscard]] const opencl::memory& table() const { return table_->on_device(); }

  /// Call it once the kernel has finished, with the ranges that it wrote as its arguments. Gives
  /// all that it wrote.
  interval_set take_back(const interval_set& ranges, bool wrote_through_pointers);

 private:
  bool place_pages(interval pages, std::size_t& to_come);
  void send_foreign();
  [[nodiscard]] std::vector<interval> objects_in_foreign() const;

  residency& memory_;
  std::vector<root> roots_;
  reach reach_;
  interval_set pages_;
  interval_set protectable_;
  std::size_t bytes_ = 0;
  interval_set changed_;
  interval_set unwatched_;  // pages that were not protected when it was last sent

  std::uint64_t layout_ = 0;  // for which the rest was made
  std::optional<heap_table> table_;
  std::vector<placed_region> regions_;
  std::vector<interval> objects_;             // the known ones in those
  std::vector<std::vector<std::byte>> sent_;  // for each region
};

/// Lets the runtime read or write a buffer's elements, if these addresses are in one.
void open_buffers(interval addresses, access how);

}  // namespace clk::detail::heap
