// There are no locks here, since a signal handler may do I/O.
#include "managed/pins.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include "managed/arena.hpp"
#include "managed/library.hpp"
#include "support/own_allocations.hpp"

namespace clk::detail::heap {

struct pin_slot {
  std::atomic<std::uintptr_t> end{0};  // 0 while it is free
  std::atomic<std::uintptr_t> begin{0};
};

namespace {

constinit std::array<pin_slot, 256> slots;
constinit pin_slot overflow;  // which stands for all memory
constinit std::atomic<std::size_t> pin_count{0};
constinit std::atomic<std::size_t> overflow_count{0};

pin_slot* claim_slot(interval addresses) {
  ++pin_count;
  for (pin_slot& slot : slots) {
    std::uintptr_t unused = 0;
    if (slot.end == 0 && slot.end.compare_exchange_strong(unused, addresses.end)) {
      slot.begin = addresses.begin;
      return &slot;
    }
  }
  ++overflow_count;
  return &overflow;
}

}  // namespace

void pin::add(const void* first, std::size_t bytes, access how) {
  const std::uintptr_t address = number_of(first);
  if (!arena.holds(address) || bytes == 0 || has_own_allocations) return;
  const interval addresses{address, address + std::min(bytes, arena.first + arena.bytes - address)};
  if (slot_ == nullptr) {
    slot_ = claim_slot(addresses);
  } else {
    slot_->begin = std::min(slot_->begin.load(), addresses.begin);
    slot_->end = std::max(slot_->end.load(), addresses.end);
  }
  open_for_host(addresses, how);
}

pin::~pin() {
  if (slot_ == nullptr) return;
  if (slot_ == &overflow) --overflow_count;
  slot_->end = 0;
  --pin_count;
}

bool is_pinned(interval pages) {
  if (pin_count == 0) return false;
  return overflow_count != 0 || std::ranges::any_of(slots, [&](const pin_slot& slot) {
           return pages.overlaps({slot.begin, slot.end});
         });
}

void drop_all_pins() {
  for (pin_slot& slot : slots) slot.end = 0;
  overflow_count = 0;
}

}  // namespace clk::detail::heap
