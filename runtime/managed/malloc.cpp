// The process's allocator under MANAGED: mimalloc inside the arena, with each allocation noted in
// the entries of its pages. What comes before the arena opens, or does not fit, is the C library's.
#include <dlfcn.h>
#include <malloc.h>
#include <mimalloc.h>
#include <pthread.h>
#include <sys/mman.h>

#include <array>
#include <bit>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <new>

#include "core/host_ranges.hpp"
#include "managed/arena.hpp"
#include "managed/library.hpp"
#include "managed/next_function.hpp"
#include "managed/pins.hpp"
#include "managed/spares.hpp"
#include "managed/thread_cache.hpp"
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

/// As in glibc, freeing this much gives it back to the system.
constexpr std::size_t smallest_returned = 32 << 20;
/// mimalloc takes new addresses for one of this size, and not those that smaller ones have left.
constexpr std::size_t smallest_huge = 16 << 20;

// Small arrays get pages of their own too, so that they can stay on a device. The limit bounds the
// waste, and the time that a program loses if it has many.
constexpr std::size_t smallest_array = 256;
std::atomic<int> small_arrays_left{512};

// A few arrays that `realloc` has had to move get so many addresses that they seldom move again.
constexpr std::size_t smallest_with_wide_room = 4 << 20;
std::atomic<int> wide_rooms_left{8};

constinit std::array<std::uint16_t, smallest_large / granule> block_sizes{};
std::atomic<bool> has_inner_pointers{false};

constinit thread_cache no_cache;  // which has no room
constinit thread_local thread_cache* cache = &no_cache;
constinit thread_local bool has_had_cache = false;
constinit thread_local bool has_passed_request = false;  // to the C library

bool uses_arena() { return arena.bytes != 0 && !has_own_allocations; }

std::size_t page_count(std::size_t bytes) { return bytes / page_bytes + 1; }

/// The block's size, or 0 before the first request.
std::size_t known_block_size(std::size_t bytes) {
  return std::atomic_ref(block_sizes[bytes / granule]).load(std::memory_order_relaxed);
}

std::size_t block_size_for(std::size_t bytes) {
  if (known_block_size(bytes) == 0) [[unlikely]] {
    std::atomic_ref(block_sizes[bytes / granule])
        .store(mi_good_size(next_multiple(bytes + 1, granule)), std::memory_order_relaxed);
  }
  return known_block_size(bytes);
}

void set_pages(std::uintptr_t first, std::size_t old_count, std::size_t bytes) {
  page_entry* const entries = &arena.entry_of(first);
  const std::size_t count = page_count(bytes);
  std::uint8_t old_flags = 0;
  for (std::size_t page = old_count; page < count; ++page) {
    entries[page] = {first, 1};
    std::atomic<std::uint8_t>& flags = arena.flags_of(first + page * page_bytes);
    old_flags |= flags.load(std::memory_order_relaxed);
    flags.store(0, std::memory_order_relaxed);
  }
  // Small blocks lay there, and freeing those tells no device.
  if ((old_flags & known_to_device) != 0)
    forget({first + old_count * page_bytes, first + count * page_bytes}, false);
  if (count < old_count) std::fill(entries + count, entries + old_count, page_entry{});
  entries[0] = {first, bytes};
}

void release_pages(interval pages) {
  const std::uint8_t flags = arena.flags_of(pages.begin).load(std::memory_order_relaxed);
  if ((flags & known_to_device) != 0) forget(pages, false);
  if ((flags & is_small_array) != 0) ++small_arrays_left;
  if ((flags & has_wide_room) != 0) ++wide_rooms_left;
  std::fill_n(&arena.entry_of(pages.begin), pages.size() / page_bytes, page_entry{});
  if (pages.size() >= smallest_returned)
    madvise(pointer_to(pages.begin), pages.size(), MADV_DONTNEED);
  mi_free(pointer_to(pages.begin));
}

void empty_runs(thread_cache& own) {
  for (std::size_t count = 0; count < own.runs.size(); ++count) {
    while (const freed_allocation* run = own.runs[count].pop())
      release_pages({number_of(run), number_of(run) + count * page_bytes});
  }
  own.run_bytes = 0;
}

void close_cache(void*) {
  thread_cache* const own = std::exchange(cache, &no_cache);
  for (free_list& list : own->blocks) {
    while (freed_allocation* block = list.pop()) mi_free(block);
  }
  empty_runs(*own);
  __libc_free(own);
}

[[gnu::noinline]] void open_cache() {
  constexpr std::size_t depth = 8;
  has_had_cache = true;
  static const pthread_key_t key = [] {
    pthread_key_t made = 0;
    pthread_key_create(&made, close_cache);
    return made;
  }();
  void* const memory = __libc_malloc(sizeof(thread_cache));
  if (memory == nullptr) return;
  cache = new (memory) thread_cache;
  for (free_list& list : cache->blocks) list.add_room(depth);
  for (free_list& list : cache->runs) list.add_room(depth);
  pthread_setspecific(key, cache);
}

/// `room` is what it may grow to in place.
void* allocate_pages(std::size_t bytes, std::size_t room, std::size_t alignment,
                     std::uint8_t flags) {
  if (bytes >= host::total_memory()) return nullptr;
  if (!has_had_cache) open_cache();
  const std::size_t size = page_count(room) * page_bytes;
  if (size >= smallest_huge) mi_collect(true);
  // Blocks of whole pages are mostly aligned anyway, and asking for that takes a page more.
  void* memory = alignment <= page_bytes ? mi_malloc(size) : nullptr;
  if (memory == nullptr || number_of(memory) % page_bytes != 0) {
    mi_free(memory);
    memory = mi_malloc_aligned(size, std::max(alignment, page_bytes));
  }
  if (!arena.holds(number_of(memory))) {
    mi_free(memory);
    return nullptr;
  }
  set_pages(number_of(memory), 0, std::max<std::size_t>(bytes, 1));
  arena.flags_of(number_of(memory)).store(flags, std::memory_order_relaxed);
  return memory;
}

[[gnu::always_inline]] inline void* take_cached_pages(std::size_t bytes) {
  const std::size_t count = page_count(bytes);
  void* const memory = count <= thread_cache::most_pages ? cache->runs[count].pop() : nullptr;
  if (memory == nullptr) return nullptr;
  cache->run_bytes -= count * page_bytes;
  arena.entry_of(number_of(memory)).size = bytes;
  return memory;
}

[[gnu::always_inline]] inline void* take_cached_block(std::size_t bytes) {
  const std::size_t size = known_block_size(bytes);
  void* const memory = cache->blocks[size / granule].pop();
  if (memory != nullptr) set_unused(static_cast<unsigned char*>(memory) + size, size - bytes);
  return memory;
}

[[gnu::always_inline]] inline void* allocate_block(std::size_t bytes) {
  if (!has_had_cache) [[unlikely]]
    open_cache();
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

void* allocate_array(std::size_t bytes, std::size_t alignment) {
  if (bytes >= smallest_array && alignment <= page_bytes) {
    if (void* const memory = take_cached_pages(bytes)) return memory;
  }
  if (alignment >= page_bytes || bytes >= smallest_large - alignment)
    return allocate_pages(bytes, bytes, alignment, 0);
  if (bytes >= smallest_array && small_arrays_left.load(std::memory_order_relaxed) > 0) {
    --small_arrays_left;
    return allocate_pages(bytes, bytes, alignment, is_small_array);
  }
  const std::size_t padded = bytes + alignment - granule;
  void* memory = take_cached_block(padded);
  if (memory == nullptr) memory = allocate_block(padded);
  if (memory == nullptr || alignment == granule) return memory;
  if (!has_inner_pointers.load(std::memory_order_relaxed)) has_inner_pointers = true;
  const std::uintptr_t first = next_multiple(number_of(memory), alignment);
  const std::uintptr_t end = number_of(memory) + known_block_size(padded);
  set_unused(static_cast<unsigned char*>(pointer_to(end)), end - first - bytes);
  return pointer_to(first);
}

[[gnu::noinline]] void* allocate_small(std::size_t bytes) {
  if (void* const memory = uses_arena() ? allocate_block(bytes) : nullptr) return memory;
  has_passed_request = true;
  return __libc_malloc(bytes);
}

bool is_c_library(const void* caller) { return holds(arena.c_library_code, number_of(caller)); }

/// The C library hands its own buffers to the system, in calls that cannot be wrapped. A kernel
/// never uses those, but a stale pointer may make it seem to.
bool may_be_io_buffer(std::size_t bytes) {
  return std::has_single_bit(bytes) || bytes >= smallest_large;
}

[[gnu::noinline]] void* allocate_large(std::size_t bytes, const void* caller) {
  if (!uses_arena()) return __libc_malloc(bytes);
  void* memory = nullptr;
  const bool is_for_libc = is_c_library(caller);
  if (is_for_libc && may_be_io_buffer(bytes)) {
    memory = allocate_pages(bytes, bytes, granule, 0);
    keep_home(memory, bytes);
  } else {
    if (has_spares && !is_for_libc) memory = pointer_to(take_spare(bytes));
    if (memory == nullptr) memory = allocate_array(bytes, granule);
  }
  return memory != nullptr ? memory : __libc_malloc(bytes);
}

[[gnu::always_inline]] inline void* allocate(std::size_t bytes, const void* caller = nullptr) {
  if (bytes >= smallest_array) [[unlikely]] {
    const bool is_usual = !has_own_allocations && !has_spares && !is_c_library(caller);
    void* const memory = is_usual ? take_cached_pages(bytes) : nullptr;
    return memory != nullptr ? memory : allocate_large(bytes, caller);
  }
  void* const memory = !has_own_allocations ? take_cached_block(bytes) : nullptr;
  return memory != nullptr ? memory : allocate_small(bytes);
}

void* allocate_aligned(std::size_t alignment, std::size_t bytes) {
  void* memory = nullptr;
  if (uses_arena() && std::has_single_bit(alignment)) {
    if (alignment <= page_bytes && has_spares) memory = pointer_to(take_spare(bytes));
    if (memory == nullptr) memory = allocate_array(bytes, std::max(alignment, granule));
  }
  return memory != nullptr ? memory : __libc_memalign(alignment, bytes);
}

[[gnu::noinline]] void release_slowly(std::uintptr_t address) {
  const int saved_errno = errno;
  const block whole = block_of(address);
  const std::uint8_t flags = arena.flags_of(address).load(std::memory_order_relaxed);
  if (!whole.owns_pages) {
    mi_free(pointer_to(whole.addresses.begin));
  } else if ((flags & (known_to_device | has_home_pages)) == known_to_device &&
             keep_spare(used_part(whole))) {
    while (const std::uintptr_t oldest = take_excess_spare())
      release_pages(block_of(oldest).addresses);
  } else {
    release_pages(whole.addresses);
  }
  errno = saved_errno;
}

[[gnu::noinline]] void release_array(std::uintptr_t first, page_entry& entry) {
  const std::size_t count = page_count(entry.size);
  if (count > thread_cache::most_pages || !cache->runs[count].has_room() || entry.size == 0 ||
      cache->run_bytes >= thread_cache::most_run_bytes ||
      (arena.flags_of(first).load(std::memory_order_relaxed) & ~is_small_array) != 0)
    return release_slowly(first);
  entry.size = 0;
  cache->runs[count].push(pointer_to(first));
  cache->run_bytes += count * page_bytes;
}

[[gnu::always_inline]] inline void release(void* memory) {
  const std::uintptr_t address = number_of(memory);
  if (!arena.holds(address)) [[unlikely]]
    return __libc_free(memory);
  page_entry& entry = arena.entry_of(address);
  if ((entry.size & page_entry::is_shared) == 0) [[unlikely]]
    return release_array(address, entry);
  if (has_inner_pointers.load(std::memory_order_relaxed) && address % (2 * granule) == 0)
      [[unlikely]]
    memory = pointer_to(block_around(entry, address).begin);
  free_list& list = cache->blocks[static_cast<std::uint32_t>(entry.size) / granule];
  list.has_room() ? list.push(memory) : mi_free(memory);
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
  set_pages(first, (end - begin) / page_bytes, bytes);
  return true;
}

/// A large source goes back to the system piece by piece, so that the two never take twice the
/// room.
void move_contents(std::byte* to, std::byte* from, std::size_t bytes) {
  constexpr std::size_t piece = 4 << 20;
  std::size_t done = 0;
  for (; bytes - done >= piece; done += piece) {
    std::memcpy(to + done, from + done, piece);
    madvise(from + done, piece, MADV_DONTNEED);
  }
  std::memcpy(to + done, from + done, bytes - done);
}

/// Room to grow keeps many small steps from copying everything each time.
void* allocate_with_room(std::size_t bytes) {
  const std::size_t wide = arena.bytes / 64;
  if (bytes >= smallest_with_wide_room && bytes < wide / 4 && wide_rooms_left > 0) {
    if (void* const memory = allocate_pages(bytes, wide, granule, has_wide_room)) {
      --wide_rooms_left;
      return memory;
    }
  }
  return allocate_pages(bytes, bytes >= smallest_with_wide_room ? 4 * bytes : bytes + bytes / 2,
                        granule, 0);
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
  void* moved = bytes >= smallest_large && uses_arena() ? allocate_with_room(bytes) : nullptr;
  if (moved == nullptr) moved = allocate(bytes);
  if (moved == nullptr) return nullptr;
  if (whole.owns_pages && (arena.flags_of(first) & known_to_device) != 0)
    forget(whole.addresses, true);
  move_contents(static_cast<std::byte*>(moved), static_cast<std::byte*>(memory),
                std::min(bytes, whole.addresses.end - first));
  release(memory);
  return moved;
}

}  // namespace

/// Its address would not tell: a program that takes that may have a stub of its own for it.
bool is_malloc_ours() {
  void* const program = dlopen(nullptr, RTLD_LAZY);
  const auto their_malloc = reinterpret_cast<decltype(&malloc)>(dlsym(program, "malloc"));
  const auto their_free = reinterpret_cast<decltype(&free)>(dlsym(program, "free"));
  has_passed_request = false;
  their_free(their_malloc(1));
  return has_passed_request;
}

}  // namespace clk::detail::heap

namespace heap = clk::detail::heap;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved names
#pragma GCC visibility push(default)
extern "C" {

void* malloc(std::size_t bytes) noexcept {
  return heap::allocate(bytes, __builtin_return_address(0));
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
  static constinit heap::next_function<std::size_t(void*)> hidden;
  const auto next = hidden.get("malloc_usable_size");
  return next(memory);
}
}

// The C++ library's own would come to the same, by way of two more calls.
void* operator new(std::size_t bytes) {
  for (;;) {
    void* const memory = heap::arena.bytes != 0 ? heap::allocate(bytes) : std::malloc(bytes);
    if (memory != nullptr) return memory;
    const std::new_handler handler = std::get_new_handler();
    if (handler == nullptr) throw std::bad_alloc();
    handler();
  }
}
void operator delete(void* memory) noexcept {
  heap::arena.bytes != 0 ? heap::release(memory) : std::free(memory);
}
void operator delete(void* memory, std::size_t) noexcept { ::operator delete(memory); }
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
