// There are no locks here, since a signal handler may do I/O.
#include "managed/pins.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <span>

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

interval part_in_arena(const void* first, std::size_t bytes) {
  const std::uintptr_t address = number_of(first);
  if (!arena.holds(address) || has_own_allocations) return {};
  return {address, address + std::min(bytes, arena.first + arena.bytes - address)};
}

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

interval_set held_by_pins(interval pages) {
  interval_set found;
  if (overflow_count != 0) found.add(pages);
  for (const pin_slot& slot : std::span(slots).first(pin_count != 0 ? slots.size() : 0)) {
    const interval held = intersection(pages, {slot.begin, slot.end});
    if (!held.empty()) found.add(pages_of(held));
  }
  return found;
}

}  // namespace

void pin::add(const void* first, std::size_t bytes, access how) {
  const interval addresses = part_in_arena(first, bytes);
  if (addresses.empty()) return;
  if (slot_ == nullptr) {
    slot_ = claim_slot(addresses);
  } else {
    slot_->begin = std::min(slot_->begin.load(), addresses.begin);
    slot_->end = std::max(slot_->end.load(), addresses.end);
  }
  open_for_host(addresses, how);
}

void pin::release() {
  if (slot_ == &overflow) --overflow_count;
  slot_->end = 0;
  --pin_count;
}

void keep_home(const void* first, std::size_t bytes) {
  const interval addresses = part_in_arena(first, bytes);
  if (addresses.empty()) return;
  const interval pages = pages_of(addresses);
  std::uintptr_t page = pages.begin;
  while (page < pages.end && (arena.flags_of(page) & stays_home) != 0) page += page_bytes;
  if (page == pages.end) return;
  // They are marked only once they are open, since other threads then go on at once.
  const pin meanwhile(first, bytes, access::write);
  for (; page < pages.end; page += page_bytes) arena.flags_of(page) |= stays_home;
  if (const block whole = block_of(addresses.begin); whole.owns_pages)
    arena.flags_of(whole.addresses.begin) |= has_home_pages;
}

interval_set pinned_for_calls() { return held_by_pins({arena.first, arena.first + arena.bytes}); }

interval_set pinned_pages(interval pages) {
  interval_set found = held_by_pins(pages);
  // After the pins, since `keep_home` drops its own once it has set these.
  for (std::uintptr_t page = pages.begin; page < pages.end; page += page_bytes) {
    if ((arena.flags_of(page) & stays_home) != 0) found.add({page, page + page_bytes});
  }
  return found;
}

void drop_all_pins() {
  for (pin_slot& slot : slots) slot.end = 0;
  overflow_count = 0;
}

}  // namespace clk::detail::heap
