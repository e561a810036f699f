// Where on one device the heap's pages are kept. An allocation is always in one piece.
//
// One that only crosses as a range gets a memory object of its own, as a buffer does. What stored
// pointers lead to is *pooled* in a few segments, since a kernel can have only so many parameters.
#pragma once

#include <clk/detail/pointees.hpp>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "core/host_ranges.hpp"
#include "opencl/memory.hpp"

namespace clk::detail::heap {

using place = device_view::place;

/// A segment's number in the top four bits, and an offset into it. See the prelude's heap.cl.
using pool_place = std::uint64_t;

class placements {
 public:
  explicit placements(opencl::device& owner) : owner_(owner) {}

  struct piece {
    interval pages;
    std::optional<opencl::memory> own;
    pool_place pooled = 0;
  };

  [[nodiscard]] opencl::device& owner() const { return owner_; }
  [[nodiscard]] std::size_t bytes_in_use() const { return own_bytes_ + pool_bytes_; }

  /// The piece that holds all of `pages`; else null.
  [[nodiscard]] const piece* find(interval pages) const;
  [[nodiscard]] std::vector<const piece*> overlapping(interval pages) const;
  [[nodiscard]] place place_of(const piece& holder, std::uintptr_t address) const;
  [[nodiscard]] place place_of(pool_place pooled) const;
  [[nodiscard]] const opencl::memory* segment(std::size_t number) const;

  // The pages must overlap no piece.
  const piece& add_own(interval pages);
  void add_pooled(interval pages, pool_place at);

  /// Room that stays taken for as long as this lives; none if no segment can have it. `to_come` is
  /// how much more the caller is about to take.
  std::optional<pool_place> take(std::size_t bytes, std::size_t to_come);

  void remove(const piece& old);

 private:
  struct pool_segment {
    opencl::memory memory;
    std::size_t bytes;
    std::size_t taken;
  };

  opencl::device& owner_;
  std::map<std::uintptr_t, piece> by_end_;
  std::vector<pool_segment> segments_;
  std::size_t own_bytes_ = 0;
  std::size_t pool_bytes_ = 0;
};

}  // namespace clk::detail::heap
