#include "host/fiber_stacks.hpp"

#include <sys/mman.h>

#include <atomic>

#include "host/endings.hpp"

namespace clk::detail {
namespace {

// Twice what a GPU allows an item. Only the pages that are touched cost memory.
constexpr std::size_t stack_size = std::size_t{1} << 20;
constexpr std::size_t guard_size = std::size_t{64} << 10;
constexpr std::size_t mapping_size = guard_size + stack_size;

// Each guard takes two of the 65,530 mappings that Linux allows a process, which a machine with
// many cores would run out of.
std::atomic<int> spare_guards{8192};

bool take_guard() {
  if (spare_guards.fetch_sub(1) > 0) return true;
  ++spare_guards;
  return false;
}

}  // namespace

fiber_stacks::~fiber_stacks() {
  for (const mapping& stack : mappings_) {
    munmap(stack.first, mapping_size);
    if (stack.guarded) ++spare_guards;
  }
}

fiber_stacks::loan fiber_stacks::lend(std::size_t index) {
  while (mappings_.size() <= index) {
    void* first = mmap(nullptr, mapping_size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (first == MAP_FAILED)
      throw group_error("the host has no memory left for a work-item's stack");
    mappings_.push_back({static_cast<std::byte*>(first), take_guard()});
    if (mappings_.back().guarded) mprotect(first, guard_size, PROT_NONE);
  }
  // Stacks that all began at the same offset in a page would compete for the same cache sets.
  const std::size_t stagger = index % 16 * 256;
  loan result;
  result.stack.size = stack_size - stagger;
  result.stack.sp = mappings_[index].first + mapping_size - stagger;
  return result;
}

}  // namespace clk::detail
