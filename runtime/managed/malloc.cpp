// The process's allocator under MANAGED: mimalloc inside the arena, with each allocation noted in
// the entries of its pages. What comes before the arena opens, or does not fit, is the C library's.
#include <dlfcn.h>
#include <malloc.h>
#include <mimalloc.h>
#include <sys/mman.h>

#include <array>
#include <bit>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "core/host_ranges.hpp"
#include "managed/arena.hpp"
#include "managed/library.hpp"
#include "managed/spares.hpp"
#include "support/arithmetic.hpp"
#include "support/own_allocations.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): glibc's own names
extern "C" {
void* __libc_malloc(std::size_t);
void* __libc_calloc(std::size_t, std::size_t);
void* __libc_realloc(void*, std::size_t);
void* __libc_memalign(std::size_t, std::size_t);
void __libc_free(void*);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace clk::detail::heap {
namespace {

constexpr std::size_t granule = 16;
constexpr std::size_t smallest_large = 16 << 10;
/// As in glibc, freeing this much gives it back to the system.
constexpr std::size_t smallest_returned = 32 << 20;

// Small arrays get pages of their own too, so that they can stay on a device. The limit bounds the
// waste, and the time that a program loses if it has many.
constexpr std::size_t smallest_array = 256;
std::atomic<int> small_arrays_left{512};

constinit std::array<std::uint16_t, smallest_large / granule> block_sizes{};
std::atomic<bool> has_inner_pointers{false};

bool uses_arena() { return arena.bytes != 0 && !has_own_allocations; }

std::size_t block_size_for(std::size_t bytes) {
  const std::atomic_ref known(block_sizes[bytes / granule]);
  if (known.load(std::memory_order_relaxed) == 0) [[unlikely]]
    known.store(mi_good_size(next_multiple(bytes + 1, granule)), std::memory_order_relaxed);
  return known.load(std::memory_order_relaxed);
}

void set_pages(std::uintptr_t first, std::size_t old_bytes, std::size_t bytes) {
  const std::uintptr_t old_end = pages_of({first, first + old_bytes + 1}).end;
  const std::uintptr_t end = pages_of({first, first + bytes + 1}).end;
  for (std::uintptr_t page = old_end; page < end; page += page_bytes)
    arena.entry_of(page) = {first, 1};
  for (std::uintptr_t page = end; page < old_end; page += page_bytes) arena.entry_of(page) = {};
  arena.entry_of(first) = {first, bytes};
}

/// `room` is what it may grow to in place.
void* allocate_pages(std::size_t bytes, std::size_t room, std::size_t alignment,
                     std::uint8_t flags) {
  if (bytes >= host::total_memory()) return nullptr;
  void* const memory =
      mi_malloc_aligned(next_multiple(room + 1, page_bytes), std::max(alignment, page_bytes));
  if (!arena.holds(number_of(memory))) {
    mi_free(memory);
    return nullptr;
  }
  set_pages(number_of(memory), 0, std::max<std::size_t>(bytes, 1));
  arena.flags_of(number_of(memory)).store(flags, std::memory_order_relaxed);
  return memory;
}

[[gnu::always_inline]] inline void* allocate_block(std::size_t bytes) {
  const std::size_t size = block_size_for(bytes);
  auto* const memory = static_cast<unsigned char*>(mi_malloc(size));
  const std::uintptr_t first = number_of(memory);
  if (!arena.holds(first) || first / slice_bytes != (first + size - 1) / slice_bytes) [[unlikely]] {
    mi_free(memory);
    return nullptr;
  }
  page_entry* entry = &arena.entry_of(first);
  const page_entry* const last = &arena.entry_of(first + size - 1);
  do {
    *entry = {first, size | page_entry::is_shared};
  } while (entry++ != last);
  set_unused(memory + size, size - bytes);
  return memory;
}

[[gnu::noinline]] void* allocate_array(std::size_t bytes, std::size_t alignment) {
  if (bytes >= smallest_large - alignment || alignment >= page_bytes)
    return allocate_pages(bytes, bytes, alignment, 0);
  if (bytes >= smallest_array && small_arrays_left.load(std::memory_order_relaxed) > 0) {
    --small_arrays_left;
    return allocate_pages(bytes, bytes, alignment, is_small_array);
  }
  if (alignment <= granule) return allocate_block(bytes);
  has_inner_pointers.store(true, std::memory_order_relaxed);
  const std::uintptr_t start = number_of(allocate_block(bytes + alignment - granule));
  if (start == 0) return nullptr;
  const std::uintptr_t first = next_multiple(start, alignment);
  const std::uintptr_t end = block_of(start).addresses.end;
  set_unused(static_cast<unsigned char*>(pointer_to(end)), end - first - bytes);
  return pointer_to(first);
}

[[gnu::always_inline]] inline void* allocate(std::size_t bytes) {
  void* const memory = !uses_arena()            ? nullptr
                       : bytes < smallest_array ? allocate_block(bytes)
                                                : allocate_array(bytes, granule);
  return memory != nullptr ? memory : __libc_malloc(bytes);
}

void* allocate_aligned(std::size_t alignment, std::size_t bytes) {
  const bool fits = uses_arena() && std::has_single_bit(alignment);
  void* const memory = fits ? allocate_array(bytes, std::max(alignment, granule)) : nullptr;
  return memory != nullptr ? memory : __libc_memalign(alignment, bytes);
}

void release_pages(std::uintptr_t first) {
  const interval pages = block_of(first).addresses;
  const std::uint8_t flags = arena.flags_of(first).load(std::memory_order_relaxed);
  if ((flags & known_to_device) != 0) forget(pages, false);
  if ((flags & is_small_array) != 0) ++small_arrays_left;
  std::fill_n(&arena.entry_of(first), pages.size() / page_bytes, page_entry{});
  if (pages.size() >= smallest_returned) madvise(pointer_to(first), pages.size(), MADV_DONTNEED);
  mi_free(pointer_to(first));
}

[[gnu::noinline]] void release_slowly(std::uintptr_t address) {
  const block whole = block_of(address);
  if (!whole.owns_pages) return mi_free(pointer_to(whole.addresses.begin));
  const int saved_errno = errno;
  const std::uint8_t flags = arena.flags_of(address).load(std::memory_order_relaxed);
  if ((flags & (known_to_device | stays_home)) == known_to_device && keep_spare(used_part(whole))) {
    while (const std::uintptr_t oldest = take_excess_spare()) release_pages(oldest);
  } else {
    release_pages(address);
  }
  errno = saved_errno;
}

[[gnu::always_inline]] inline void release(void* memory) {
  const std::uintptr_t address = number_of(memory);
  if (!arena.holds(address)) return __libc_free(memory);
  const bool is_plain =
      address % page_bytes != 0 &&
      (!has_inner_pointers.load(std::memory_order_relaxed) || address % (2 * granule) != 0);
  is_plain ? mi_free(memory) : release_slowly(address);
}

void* allocate_zeroed(std::size_t bytes) {
  constexpr std::size_t smallest_lazy = 1 << 20;
  void* const memory = allocate(bytes);
  if (memory == nullptr) return nullptr;
  const bool is_lazy = bytes >= smallest_lazy && arena.holds(number_of(memory)) &&
                       madvise(memory, bytes, MADV_DONTNEED) == 0;
  return is_lazy ? memory : std::memset(memory, 0, bytes);
}

bool resize_in_place(const block& whole, std::uintptr_t first, std::size_t bytes) {
  const auto [begin, end] = whole.addresses;
  if (!whole.owns_pages) {
    if (bytes >= end - first || bytes < (end - first) / 4) return false;
    set_unused(static_cast<unsigned char*>(pointer_to(end)), end - first - bytes);
    return true;
  }
  const std::size_t room = mi_usable_size(pointer_to(first)) / page_bytes * page_bytes;
  if (bytes >= room || bytes < (end - begin - page_bytes) / 2) return false;
  if ((arena.flags_of(first) & known_to_device) != 0) forget(whole.addresses, true);
  set_pages(first, used_part(whole).size(), bytes);
  return true;
}

void* resize(void* memory, std::size_t bytes) {
  const std::uintptr_t first = number_of(memory);
  if (memory == nullptr) return allocate(bytes);
  if (!arena.holds(first)) return __libc_realloc(memory, bytes);
  if (bytes == 0) {
    release(memory);
    return nullptr;
  }
  const block whole = block_of(first);
  if (resize_in_place(whole, first, bytes)) return memory;
  // Room to grow keeps many small steps from copying everything each time.
  void* moved = bytes >= smallest_large && uses_arena()
                    ? allocate_pages(bytes, bytes + bytes / 2, granule, 0)
                    : nullptr;
  if (moved == nullptr) moved = allocate(bytes);
  if (moved == nullptr) return nullptr;
  if (whole.owns_pages && (arena.flags_of(first) & known_to_device) != 0)
    forget(whole.addresses, true);
  std::memcpy(moved, memory, std::min(bytes, whole.addresses.end - first));
  release(memory);
  return moved;
}

}  // namespace
}  // namespace clk::detail::heap

namespace heap = clk::detail::heap;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved names
#pragma GCC visibility push(default)
extern "C" {

void* malloc(std::size_t bytes) noexcept {
  if (bytes >= heap::smallest_array && heap::uses_arena()) {
    if (const std::uintptr_t spare = heap::take_spare(bytes, __builtin_return_address(0)))
      return clk::detail::pointer_to(spare);
  }
  return heap::allocate(bytes);
}

void free(void* memory) noexcept { heap::release(memory); }
void* realloc(void* memory, std::size_t bytes) noexcept { return heap::resize(memory, bytes); }

void* calloc(std::size_t count, std::size_t size) noexcept {
  std::size_t bytes = 0;
  const bool fits = heap::uses_arena() && !__builtin_mul_overflow(count, size, &bytes);
  return fits ? heap::allocate_zeroed(bytes) : __libc_calloc(count, size);
}

void* reallocarray(void* memory, std::size_t count, std::size_t size) noexcept {
  std::size_t bytes = 0;
  return __builtin_mul_overflow(count, size, &bytes) ? __libc_calloc(count, size)
                                                     : heap::resize(memory, bytes);
}

void* memalign(std::size_t alignment, std::size_t bytes) noexcept {
  return heap::allocate_aligned(alignment, bytes);
}

void* aligned_alloc(std::size_t alignment, std::size_t bytes) noexcept {
  return heap::allocate_aligned(alignment, bytes);
}

void* valloc(std::size_t bytes) noexcept {
  return heap::allocate_aligned(clk::detail::host::page_size(), bytes);
}

void* pvalloc(std::size_t bytes) noexcept {
  const std::size_t page = clk::detail::host::page_size();
  return heap::allocate_aligned(page, std::max(bytes, clk::detail::next_multiple(bytes, page)));
}

int posix_memalign(void** result, std::size_t alignment, std::size_t bytes) noexcept {
  if (!std::has_single_bit(alignment) || alignment < sizeof(void*)) return EINVAL;
  void* const memory = heap::allocate_aligned(alignment, bytes);
  if (memory == nullptr) return ENOMEM;
  *result = memory;
  return 0;
}

std::size_t malloc_usable_size(void* memory) noexcept {
  const std::uintptr_t address = heap::number_of(memory);
  if (heap::arena.holds(address)) return heap::used_part(heap::block_of(address)).end - address;
  static const auto next = heap::next_definition<std::size_t(void*)>("malloc_usable_size");
  return next(memory);
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
