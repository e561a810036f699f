#include "host/fiber_stacks.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <boost/context/fiber.hpp>
#include <exception>

#include "host/endings.hpp"
#include "support/threads.hpp"

namespace clk::detail {
namespace {

constexpr std::size_t guard_size = std::size_t{64} << 10;

// Each guard takes two of the 65,530 mappings that Linux allows a process, which a machine with
// many cores would run out of.
std::atomic<int> spare_guards{8192};

bool take_guard() {
  if (spare_guards.fetch_sub(1) > 0) return true;
  ++spare_guards;
  return false;
}

}  // namespace

constinit thread_local std::size_t fiber_stack_size = 0;

std::size_t stack_size_for(std::size_t private_bytes) {
  // The host's compiler may keep copies that clkc removes. Only touched pages cost memory.
  constexpr std::size_t smallest = 1 << 20;
  return std::bit_ceil(std::max(smallest, 4 * private_bytes + smallest / 2));
}

void run_on_fiber(const std::function<void()>& body) {
  using boost::context::fiber;
  struct outer_stacks : fiber_stacks {};  // `body` may lend the thread's others
  auto& stacks = of_this_thread<outer_stacks>();
  std::exception_ptr failure;
  fiber(std::allocator_arg, stacks.lend(0), [&](fiber&& caller) {
    try {
      body();
    } catch (...) {
      failure = std::current_exception();
    }
    return std::move(caller);
  }).resume();
  if (failure) std::rethrow_exception(failure);
}

void fiber_stacks::release() {
  for (const mapping& stack : mappings_) {
    munmap(stack.first, guard_size + stack_size_);
    if (stack.guarded) ++spare_guards;
  }
  mappings_.clear();
}

fiber_stacks::loan fiber_stacks::lend(std::size_t index) {
  if (stack_size_ < fiber_stack_size) {  // only between launches, so none is in use
    release();
    stack_size_ = fiber_stack_size;
  }
  const std::size_t mapping_size = guard_size + stack_size_;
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
  result.stack.size = stack_size_ - stagger;
  result.stack.sp = mappings_[index].first + mapping_size - stagger;
  return result;
}

}  // namespace clk::detail
