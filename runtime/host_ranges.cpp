#include "host_ranges.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "opencl/transfer.hpp"
#include "storage.hpp"
#include "support/process.hpp"

namespace clk::detail {
namespace {

struct active_turns {
  std::mutex mutex;
  std::condition_variable one_ended;
  std::vector<const host_range_turn*> all;
};

void* pointer_to(std::uintptr_t address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

host_range_turn::host_range_turn(std::span<const host_range_use> ranges) : ranges_(ranges) {
  if (ranges_.empty()) return;
  auto& active = immortal<active_turns>();
  std::unique_lock lock(active.mutex);
  active.one_ended.wait(lock, [&] {
    return std::ranges::none_of(active.all, [&](auto* other) { return conflicts_with(*other); });
  });
  active.all.push_back(this);
}

host_range_turn::~host_range_turn() {
  if (ranges_.empty()) return;
  auto& active = immortal<active_turns>();
  const std::scoped_lock lock(active.mutex);
  std::erase(active.all, this);
  active.one_ended.notify_all();
}

bool host_range_turn::conflicts_with(const host_range_turn& other) const {
  if (other.thread_ == thread_) return false;  // a launch from a progress callback
  for (const host_range_use& mine : ranges_) {
    for (const host_range_use& theirs : other.ranges_) {
      if ((writes(mine.how) || writes(theirs.how)) && mine.addresses.overlaps(theirs.addresses)) {
        return true;
      }
    }
  }
  return false;
}

device_view::device_view(opencl::device& target, std::span<const host_range_use> ranges)
    : ranges_(ranges) {
  interval_set reached;
  interval_set needed;
  for (const host_range_use& range : ranges) {
    reached.add(range.addresses);
    if (range.how != access::none && !range.overwritten) needed.add(range.addresses);
  }
  for (const interval addresses : reached.within({0, SIZE_MAX})) {
    // Starting at an aligned address keeps every element as aligned as it is on the host.
    const std::uintptr_t origin = addresses.begin - addresses.begin % target.base_alignment;
    const std::size_t bytes = addresses.end - origin;
    if (target.shares_host_memory()) {
      regions_.push_back(
          {addresses, origin, opencl::memory::in_place(target, pointer_to(origin), bytes)});
      continue;
    }
    regions_.push_back({addresses, origin, opencl::memory::allocate(target, bytes)});
    for (const interval piece : needed.within(addresses)) {
      opencl::upload(regions_.back().memory, piece.begin - origin, pointer_to(piece.begin),
                     piece.size());
    }
  }
}

device_view::place device_view::find(const host_range_use& range) const {
  const auto holder = std::ranges::find_if(
      regions_, [&](const region& each) { return each.addresses.overlaps(range.addresses); });
  return {&holder->memory, range.addresses.begin - holder->origin};
}

void device_view::copy_back() const {
  if (regions_.empty() || regions_.front().memory.is_host_memory()) return;
  interval_set written;
  for (const host_range_use& range : ranges_) {
    if (writes(range.how)) {
      written.add({range.addresses.begin, range.addresses.end - range.read_only_tail});
    }
  }
  for (const region& each : regions_) {
    for (const interval piece : written.within(each.addresses)) {
      opencl::download(each.memory, piece.begin - each.origin, pointer_to(piece.begin),
                       piece.size());
    }
  }
}

}  // namespace clk::detail
