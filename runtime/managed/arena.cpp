#include "managed/arena.hpp"

#include <gnu/libc-version.h>
#include <mimalloc.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "core/host_ranges.hpp"
#include "host/memory.hpp"
#include "managed/library.hpp"
#include "managed/mappings.hpp"
#include "support/arithmetic.hpp"

namespace clk::detail::heap {
namespace {

constexpr std::size_t segment_bytes = 64 << 20;  // mimalloc's are aligned to this or less

constinit interval reserved;

void* reserve(std::size_t bytes) {
  void* const first = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return first != MAP_FAILED ? first : nullptr;
}

/// Each thread takes a segment, and large allocations leave gaps. Protecting takes as much again.
std::size_t wanted_bytes() {
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  const std::size_t bytes =
      std::min<std::size_t>(4 * host::total_memory() + (std::size_t{32} << 30), limit.rlim_cur / 4);
  return bytes - bytes % segment_bytes;
}

}  // namespace

constinit arena_layout arena;

void open_arena() {
  if (host::page_size() != page_bytes || !is_malloc_ours()) return;
  const std::size_t bytes = wanted_bytes();
  const std::size_t pages = bytes / page_bytes;
  const std::size_t with_tables = bytes + segment_bytes + pages * (sizeof(page_entry) + 1);
  void* const memory = bytes != 0 ? reserve(with_tables) : nullptr;
  if (memory == nullptr) return;
  reserved = {number_of(memory), number_of(memory) + with_tables};
  const std::uintptr_t first = next_multiple(number_of(memory), segment_bytes);
  arena.allocator_code = segment_around(reinterpret_cast<std::uintptr_t>(&mi_malloc));
  arena.c_library_code = segment_around(reinterpret_cast<std::uintptr_t>(&gnu_get_libc_version));
  mi_option_enable(mi_option_limit_os_alloc);
  mi_option_set(mi_option_eager_commit_delay, 0);
  // It gives back only memory that it has committed itself.
  if (!mi_manage_os_memory(pointer_to(first), bytes, false, false, true, -1)) return;
  arena.first = first;
  arena.entries = static_cast<page_entry*>(pointer_to(first + bytes));
  arena.flags = reinterpret_cast<std::atomic<std::uint8_t>*>(arena.entries + pages);
  arena.bytes = bytes;
}

interval reserved_addresses() { return reserved; }

block block_of(std::uintptr_t address) {
  if (!arena.holds(address)) return {};
  const auto [first, size] = arena.entry_of(address);
  if (size == 0) return {};
  if ((size & page_entry::is_shared) == 0) {
    const std::size_t bytes = arena.entry_of(first).size;
    return bytes != 0 ? block{pages_of({first, first + bytes + 1}), true} : block{};
  }
  return {block_around({first, size}, address)};
}

interval used_part(const block& whole) {
  const auto [begin, end] = whole.addresses;
  if (begin == end) return {};
  if (whole.owns_pages) return {begin, begin + arena.entry_of(begin).size};
  const auto* last = static_cast<const unsigned char*>(pointer_to(end - 1));
  const std::size_t unused = *last != 0 ? *last : last[-1] << 8 | last[-2];
  return {begin, end - std::min(unused, end - begin)};
}

}  // namespace clk::detail::heap
