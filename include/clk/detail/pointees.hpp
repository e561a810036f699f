// Tells the runtime which stored pointers a kernel may follow, so that it can find the memory that
// a device needs. The description errs towards too many: a word that is no pointer does no harm.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace clk::detail {

/// OpenCL lets one allocation be a quarter of a device's memory at least.
inline constexpr std::size_t heap_segments = 4;

/// A way from one object to others, which lie or are pointed to at `count` places in it.
struct pointee_link {
  enum class kind : std::uint8_t {
    pointer,
    part,  // with no stride, a data member of `count` bytes, and so no base of anything larger
    cast,  // of what lies `count` bytes in. A `stride` is the vtable pointer that it must have
  };

  kind is;
  std::uint32_t to;  // the number of their type
  std::int64_t offset;
  std::uint64_t count = 1;  // 0 if they go on to the end of the allocation
  std::uint64_t stride = 0;

  bool operator==(const pointee_link&) const = default;
};

struct pointee {
  std::uint64_t size;
  std::uint64_t reach;  // the bytes that code may touch, once it has cast the pointer
  bool is_indexed;      // so the whole allocation counts, as an array
  std::uint32_t first_link;
  std::uint32_t link_count;

  bool operator==(const pointee&) const = default;
};

struct heap_use {
  std::span<const pointee> types;
  std::span<const pointee_link> links;
  bool writes;
  bool stores_pointers;
};

/// No address below this is ever mapped.
inline constexpr std::uintptr_t null_bytes = 65536;

// What the check of a host pointer gives in place of an index. See the prelude's heap.cl.
inline constexpr std::int64_t null_pointer_index = INT64_MIN;
inline constexpr std::int64_t unreachable_pointer_index = INT64_MIN + 1;

}  // namespace clk::detail
