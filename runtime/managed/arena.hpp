// The addresses of MANAGED's heap, and what is known about each allocation in it.
//
// A large allocation has pages of its own, so protecting it affects nothing else. Small ones share
// pages, in blocks of one size. Each has a byte to spare, so that a pointer to its end is still its
// own.
#pragma once

#include <atomic>
#include <clk/detail/pointees.hpp>
#include <cstddef>
#include <cstdint>

#include "support/interval_set.hpp"

namespace clk::detail::heap {

inline constexpr std::size_t page_bytes = 4096;
inline constexpr std::size_t granule = 16;
inline constexpr std::size_t smallest_large = 16 << 10;
/// No small block crosses a multiple of this.
inline constexpr std::size_t slice_bytes = 64 << 10;

/// Kernels read these too. See the prelude's heap.cl.
struct page_entry {
  static constexpr std::uint64_t is_shared = std::uint64_t{1} << 63;

  /// The address of its allocation, or of any block that lies in it.
  std::uint64_t first;
  /// Of the allocation, in its first page, and otherwise 1. Or of each block, and `is_shared`.
  /// It is 0 in the first page of one that is freed.
  std::uint64_t size;
};

/// An allocation with pages of its own has all but `stays_home` only in its first page.
enum page_flag : std::uint8_t {
  stays_home = 1,  // the system may use the page at any time
  has_home_pages = 2,
  known_to_device = 4,
  is_small_array = 8,  // it counts towards their limit
  has_wide_room = 16,  // likewise
};

struct arena_layout {
  std::uintptr_t first = 0;
  std::size_t bytes = 0;  // 0 if the process uses another allocator
  page_entry* entries = nullptr;
  std::atomic<std::uint8_t>* flags = nullptr;
  interval allocator_code;
  interval c_library_code;

  [[nodiscard]] bool holds(std::uintptr_t address) const { return address - first < bytes; }
  [[nodiscard]] page_entry& entry_of(std::uintptr_t address) const {
    return entries[(address - first) / page_bytes];
  }
  [[nodiscard]] std::atomic<std::uint8_t>& flags_of(std::uintptr_t address) const {
    return flags[(address - first) / page_bytes];
  }
};

extern constinit arena_layout arena;

/// Reserves the addresses and gives them to the allocator, unless `malloc` is not this library's.
void open_arena();

/// The arena and its entries.
interval reserved_addresses();

/// What an allocation has to itself.
struct block {
  interval addresses;  // empty if there is no allocation
  bool owns_pages = false;
};

/// The small block that holds `address`, given its page's entry.
inline interval block_around(const page_entry& entry, std::uintptr_t address) {
  const auto bytes = static_cast<std::uint32_t>(entry.size);
  const std::uintptr_t start =
      address - static_cast<std::uint32_t>(address - entry.first + bytes * page_bytes) % bytes;
  return {start, start + bytes};
}

/// It reads nothing but the entries.
block block_of(std::uintptr_t address);

/// The bytes that were asked for.
interval used_part(const block& whole);

/// Records that a small block ends in `count` unused bytes, at least one.
inline void set_unused(unsigned char* end, std::size_t count) {
  if (count < 256) {
    end[-1] = count;
  } else {
    end[-1] = 0;
    end[-2] = count >> 8;
    end[-3] = count & 255;
  }
}

inline interval pages_of(interval addresses) {
  return {addresses.begin & -page_bytes, (addresses.end + page_bytes - 1) & -page_bytes};
}

inline bool contains(interval outer, interval inner) {
  return outer.begin <= inner.begin && inner.end <= outer.end;
}

inline bool holds(interval addresses, std::uintptr_t address) {
  return addresses.begin <= address && address < addresses.end;
}

inline interval intersection(interval a, interval b) {
  return {std::max(a.begin, b.begin), std::min(a.end, b.end)};
}

inline std::uintptr_t number_of(const void* address) {
  return reinterpret_cast<std::uintptr_t>(address);
}

}  // namespace clk::detail::heap
