#include "managed/spares.hpp"

#include <array>
#include <atomic>
#include <mutex>
#include <vector>

#include "managed/heap_state.hpp"
#include "support/process.hpp"

namespace clk::detail::heap {
namespace {

constexpr std::size_t most_spares = 1024;

/// Most requests match none, and find that out here without a lock.
constinit std::array<std::atomic<std::uint16_t>, 4093> counts_by_size{};

std::atomic<std::uint16_t>& count_for(std::size_t bytes) {
  return counts_by_size[bytes % counts_by_size.size()];
}

struct spare_list {
  std::mutex mutex;
  std::vector<interval> oldest_first;
  std::size_t bytes = 0;

  std::uintptr_t take(std::vector<interval>::iterator position) {
    const interval taken = *position;
    oldest_first.erase(position);
    bytes -= taken.size();
    --count_for(taken.size());
    return taken.begin;
  }
};

}  // namespace

bool keep_spare(interval bytes) noexcept {
  if (lost_threads_in_fork()) return false;
  const locked_heap heap;
  if (!heap->memory.abandon_contents(pages_of({bytes.begin, bytes.end + 1}))) return false;
  auto& spares = immortal<spare_list>();
  const std::scoped_lock lock(spares.mutex);
  spares.oldest_first.push_back(bytes);
  spares.bytes += bytes.size();
  ++count_for(bytes.size());
  has_spares = true;
  return true;
}

std::uintptr_t take_spare(std::size_t bytes) noexcept {
  if (count_for(bytes).load(std::memory_order_relaxed) == 0 || lost_threads_in_fork()) return 0;
  auto& spares = immortal<spare_list>();
  const std::scoped_lock lock(spares.mutex);
  const auto found = std::ranges::find(spares.oldest_first, bytes, &interval::size);
  return found != spares.oldest_first.end() ? spares.take(found) : 0;
}

std::uintptr_t take_excess_spare() noexcept {
  auto& spares = immortal<spare_list>();
  const std::scoped_lock lock(spares.mutex);
  const bool has_excess =
      spares.oldest_first.size() > most_spares || spares.bytes > host::total_memory() / 16;
  return has_excess ? spares.take(spares.oldest_first.begin()) : 0;
}

}  // namespace clk::detail::heap
