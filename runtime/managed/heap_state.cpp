#include "managed/heap_state.hpp"

#include <pthread.h>
#include <unistd.h>

#include <cstdlib>

#include "core/managed_memory.hpp"
#include "managed/library.hpp"
#include "managed/pins.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace clk::detail::heap {
namespace {

constexpr std::size_t most_mirrors = 64;
constexpr std::size_t short_search = 4096;  // objects

/// A driver that the runtime calls may itself free memory.
std::recursive_mutex heap_mutex;

/// For the callers that cannot throw.
template <class Action>
void or_abort(const Action& action) noexcept {
  const int saved_errno = errno;
  try {
    action(locked_heap());
  } catch (const std::exception& problem) {
    const own_allocations scope;
    const std::string message =
        concat("clk: cannot bring memory home from the device: ", problem.what(), "\n");
    std::ignore = write(STDERR_FILENO, message.data(), message.size());  // stdio may be locked
    std::abort();
  }
  errno = saved_errno;
}

}  // namespace

heap_state::heap_state() : memory(serve_fault, [this](interval pages) { note_changed(pages); }) {}

mirror& heap_state::mirror_for(const heap_use& use, std::span<const root> roots) {
  // Each is out of the list while it searches, so that it is dropped if that throws.
  std::list<mirror> chosen;
  const auto reuse = [&](std::list<mirror>::iterator known) {
    if (known == mirrors_.end()) return false;
    chosen.splice(chosen.begin(), mirrors_, known);
    if (chosen.front().update(roots)) return true;
    chosen.pop_front();
    return false;
  };
  const auto serves = [&](const mirror& each) { return each.serves(use, roots); };
  if (!reuse(std::ranges::find_if(mirrors_, serves))) {
    mirror& fresh = chosen.emplace_front(memory, use, roots);
    // A list with a new head, say, is mostly what an earlier launch has searched.
    const auto is_ahead = [&](const mirror& each) { return fresh.leads_into(each); };
    if (!fresh.search(short_search) && !reuse(std::ranges::find_if(mirrors_, is_ahead)))
      fresh.search();
  }
  if (mirrors_.size() == most_mirrors) mirrors_.pop_back();
  mirrors_.splice(mirrors_.begin(), chosen, chosen.begin());
  return mirrors_.front();
}

void heap_state::drop_mirrors(interval pages) {
  mirrors_.remove_if([&](const mirror& each) { return each.pages().overlaps(pages); });
}

void heap_state::note_changed(interval pages) {
  for (mirror& each : mirrors_) each.note_changed(pages);
}

locked_heap::locked_heap() : state_(immortal<heap_state>()) { heap_mutex.lock(); }

locked_heap::~locked_heap() {
  managed.load()->holds_device_memory.store(state_.memory.has_copies(), std::memory_order_relaxed);
  heap_mutex.unlock();
}

bool serve_fault(const void* address) {
  if (!arena.holds(number_of(address))) return false;
  or_abort([&](const locked_heap& heap) { heap->memory.serve_touch(number_of(address)); });
  return true;
}

void forget(interval pages, bool keeps_contents) noexcept {
  if (lost_threads_in_fork()) return;
  or_abort([&](const locked_heap& heap) {
    if (keeps_contents) heap->memory.bring_home(pages, access::write);
    heap->drop_mirrors(pages);
    heap->memory.discard(pages);
    arena.flags_of(pages.begin) &= ~known_to_device;
  });
}

void open_for_host(interval addresses, access how) noexcept {
  const block whole = block_of(addresses.begin);
  bool may_be_protected =
      whole.owns_pages && (arena.flags_of(whole.addresses.begin) & known_to_device) != 0;
  const std::uintptr_t end =
      contains(whole.addresses, addresses) && whole.owns_pages ? 0 : addresses.end;
  for (std::uintptr_t page = addresses.begin & -page_bytes; page < end; page += page_bytes)
    may_be_protected |= (arena.flags_of(page) & known_to_device) != 0;
  if (may_be_protected)
    or_abort([&](const locked_heap& heap) { heap->memory.bring_home(addresses, how); });
}

void renew_fault_handler() noexcept {
  if (heap_state::has_protected) host::catch_page_faults(serve_fault);
}

void prepare_for_forks() {
  pthread_atfork(
      [] {
        or_abort([](const locked_heap& heap) {
          heap->memory.bring_home({0, SIZE_MAX}, access::read);
          heap_mutex.lock();
        });
      },
      [] { heap_mutex.unlock(); },
      [] {
        std::construct_at(&heap_mutex);  // its owner has another number here
        drop_all_pins();
        if (heap_state::has_protected)
          or_abort([](const locked_heap& heap) { heap->memory.abandon_device(); });
      });
}

}  // namespace clk::detail::heap
