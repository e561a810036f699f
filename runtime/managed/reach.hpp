// Finds all the memory that a kernel could reach from its arguments, by following the pointers that
// its types say it may follow. Finding too much costs time. Finding too little makes the kernel
// fail.
#pragma once

#include <bitset>
#include <clk/detail/pointees.hpp>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "managed/arena.hpp"
#include "support/interval_set.hpp"

namespace clk::detail::heap {

struct root {
  enum class kind : std::uint8_t {
    pointer,
    elements,  // which the device needs too
    contents,  // which it gets another way, so only their pointers count
  };
  static constexpr std::uint32_t plain_data = UINT32_MAX;

  kind is;
  std::uint32_t type;
  std::uintptr_t first;
  std::size_t bytes = 0;

  bool operator==(const root&) const = default;
};

/// What the search depended on in one page.
struct searched_page {
  std::bitset<page_bytes / 8> pointers;
  std::uint64_t digest = 0;

  /// Of those pointers, and of how the page is divided. It must be readable.
  [[nodiscard]] std::uint64_t current_digest(std::uintptr_t page) const;
};

struct reach {
  std::vector<interval> allocations;  // those with pages of their own
  interval_set shared_pages;          // which hold small ones
  /// Those that also hold what the kernel cannot reach. They are never protected.
  interval_set loose_pages;
  interval_set foreign;                                       // outside the heap
  std::vector<std::pair<std::uintptr_t, interval>> mappings;  // around these addresses
  std::map<std::uintptr_t, searched_page> searched;
};

/// It calls `make_readable` before it reads any memory.
reach find_reach(const heap_use& use, std::span<const root> roots,
                 const std::function<void(interval)>& make_readable);

}  // namespace clk::detail::heap
