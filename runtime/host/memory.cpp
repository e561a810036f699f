#include "host/memory.hpp"

#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "core/managed_memory.hpp"
#include "support/arithmetic.hpp"
#include "support/out_of_memory.hpp"
#include "support/own_allocations.hpp"
#include "support/process.hpp"
#include "support/reuse_pool.hpp"
#include "support/text.hpp"

extern "C" [[gnu::weak]] void __lsan_do_leak_check();

namespace clk::detail::host {
namespace {

constexpr std::size_t smallest_mapping = 256 << 10;
constexpr std::size_t driver_alignment = 128;  // what CPU drivers need to work in place

// This bounds the memory that small blocks waste, and the mappings that protecting them takes: up
// to three each, of the 65,530 that Linux allows a process.
constexpr std::size_t most_with_pages = 8192;
std::atomic<std::size_t> heap_blocks_with_pages{0};

using mapping_pool = reuse_pool<std::unique_ptr<std::byte, block::release>>;

/// The mappings of buffers that never left their device. Two system calls for each would cost more
/// than a small query.
struct untouched_mappings : mapping_pool {};

}  // namespace

std::size_t total_memory() {
  static const std::size_t total = [] {
    struct sysinfo system{};
    sysinfo(&system);
    return (system.totalram + system.totalswap) * system.mem_unit;
  }();
  return total;
}

std::size_t page_size() {
  static const auto size = static_cast<std::size_t>(getpagesize());
  return size;
}

bool has_room_for(std::size_t bytes) {
  void* const trial =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return trial != MAP_FAILED && munmap(trial, bytes) == 0;
}

bool release_spare_blocks() {
  const bool had_untouched = immortal<untouched_mappings>().shrink_to(0);
  return immortal<mapping_pool>().shrink_to(0) || had_untouched;
}

block::block(std::size_t bytes, std::size_t alignment) {
  // MANAGED must tell a pointer to its end from one to the start of the next mapping.
  const std::size_t spare = managed != nullptr ? 1 : 0;
  do {
    const bool is_mapped = bytes >= smallest_mapping && alignment <= page_size();
    is_mapped ? map(next_multiple(size_class(bytes) + spare, page_size()))
              : take_from_heap(bytes, alignment);
  } while (memory_ == nullptr && release_spare_blocks());
  if (memory_ == nullptr) {
    throw out_of_memory(concat("the host is out of memory for a buffer of ", bytes, " bytes"));
  }
}

void block::take_from_heap(std::size_t bytes, std::size_t alignment) {
  // A sanitizer needs the exact size to see an overrun, and would trip over a protected page when
  // it looks for leaks.
  const bool gets_pages =
      __lsan_do_leak_check == nullptr && heap_blocks_with_pages < most_with_pages;
  const std::size_t size = gets_pages ? next_multiple(bytes, page_size()) : bytes;
  const own_allocations outside_managed_heap;
  void* memory = nullptr;
  alignment = std::max(alignment, gets_pages ? page_size() : driver_alignment);
  if (posix_memalign(&memory, alignment, size) != 0) return;
  memory_.reset(static_cast<std::byte*>(memory));
  if (!gets_pages) return;
  own_bytes_ = size;
  ++heap_blocks_with_pages;
}

void block::map(std::size_t bytes) {
  own_bytes_ = bytes;
  memory_ = immortal<mapping_pool>().take(bytes);
  touched_ = memory_ != nullptr;
  if (touched_) return;
  memory_ = immortal<untouched_mappings>().take(bytes);
  starts_zeroed_ = memory_ != nullptr;
  if (starts_zeroed_) return;
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) return;
  madvise(memory, bytes, MADV_HUGEPAGE);  // only a hint
  memory_ = {static_cast<std::byte*>(memory), release{bytes}};
  starts_zeroed_ = true;
}

block::~block() {
  const std::size_t mapped_bytes = memory_.get_deleter().mapped_bytes;
  if (mapped_bytes == 0 && own_bytes_ != 0) --heap_blocks_with_pages;
  if (mapped_bytes == 0 || memory_ == nullptr) return;
  mapping_pool& pool = touched_ ? immortal<mapping_pool>() : immortal<untouched_mappings>();
  pool.keep(std::move(memory_), mapped_bytes, total_memory() / 16);
}

void block::release::operator()(std::byte* memory) const {
  if (mapped_bytes != 0) {
    munmap(memory, mapped_bytes);
  } else {
    std::free(memory);
  }
}

}  // namespace clk::detail::host
