// The few allocations of each size that a thread has just freed. mimalloc still counts them as in
// use, so their pages' entries stay right, and handing one out again costs no more than in glibc.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "managed/arena.hpp"

namespace clk::detail::heap {

struct freed_allocation {
  freed_allocation* next;
};

class free_list {
 public:
  freed_allocation* pop() {
    freed_allocation* const taken = top_;
    if (taken == nullptr) return nullptr;
    top_ = taken->next;
    ++room_;
    return taken;
  }

  [[nodiscard]] bool has_room() const { return room_ != 0; }
  void add_room(std::size_t count) { room_ += count; }

  void push(void* memory) {
    auto* const added = static_cast<freed_allocation*>(memory);
    added->next = top_;
    top_ = added;
    --room_;
  }

 private:
  freed_allocation* top_ = nullptr;
  std::size_t room_ = 0;
};

struct thread_cache {
  static constexpr std::size_t most_pages = 64;
  static constexpr std::size_t most_run_bytes = 1 << 20;

  std::array<free_list, smallest_large / granule + 1> blocks;  // by their size in granules
  std::array<free_list, most_pages + 1> runs;                  // of pages, by their number
  std::size_t run_bytes = 0;
};

}  // namespace clk::detail::heap
