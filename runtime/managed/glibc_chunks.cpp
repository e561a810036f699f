#include "managed/glibc_chunks.hpp"

#include <unistd.h>

#include "core/host_ranges.hpp"
#include "managed/arena.hpp"

namespace clk::detail::heap {
namespace {

constexpr std::size_t header_bytes = 16;
constexpr std::size_t flag_bits = 7;
constexpr std::size_t is_mapped = 2;

const volatile std::size_t* header_at(std::uintptr_t chunk) {
  return static_cast<const std::size_t*>(pointer_to(chunk));
}

bool is_main_heap(interval mapping) { return holds(mapping, number_of(sbrk(0)) - 1); }

/// Empty if the walk goes astray, as it may while another thread allocates.
interval walk_to(interval heap, std::uintptr_t address) {
  for (std::uintptr_t chunk = heap.begin; chunk + header_bytes <= heap.end;) {
    const std::size_t size = header_at(chunk)[1] & ~flag_bits;
    if (size < 2 * header_bytes || size % header_bytes != 0 || size > heap.end - chunk) break;
    if (address < chunk + size + header_bytes) return {chunk, chunk + size};
    chunk += size;
  }
  return {};
}

/// A large allocation is mapped on its own, but the system lists neighbouring mappings as one.
interval mapped_chunk(interval mapping, std::uintptr_t address) {
  for (std::uintptr_t chunk = mapping.begin; chunk + header_bytes <= address;) {
    const std::size_t size = header_at(chunk)[1] - is_mapped;
    const bool is_chunk = header_at(chunk)[0] == 0 && size != 0 && size % page_bytes == 0 &&
                          size <= mapping.end - chunk;
    if (is_chunk && address <= chunk + size) return {chunk + header_bytes, chunk + size};
    chunk += is_chunk ? size : page_bytes;
  }
  return mapping;
}

}  // namespace

interval chunk_around(interval mapping, std::uintptr_t address) {
  if (!is_main_heap(mapping)) return mapped_chunk(mapping, address);
  const interval chunk = walk_to(mapping, address);
  // It also has the first word of the next one's header.
  const interval usable{chunk.begin + header_bytes, chunk.end + header_bytes / 2};
  return chunk.empty() || usable.end > mapping.end ? mapping : usable;
}

interval chunks_around(interval mapping, std::uintptr_t address) {
  if (!is_main_heap(mapping)) return mapped_chunk(mapping, address);
  const interval top = walk_to(mapping, number_of(sbrk(0)) - 1);
  return top.empty() ? mapping : interval{mapping.begin, top.begin + header_bytes};
}

}  // namespace clk::detail::heap
