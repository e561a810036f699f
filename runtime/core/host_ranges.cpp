#include "core/host_ranges.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <clk/error.hpp>
#include <condition_variable>
#include <mutex>
#include <numeric>

#include "core/storage.hpp"
#include "host/changes.hpp"
#include "opencl/transfer.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace clk::detail {
namespace {

struct active_turns {
  std::mutex mutex;
  std::condition_variable one_ended;
  std::vector<const host_range_turn*> all;
};

constexpr interval everywhere{0, SIZE_MAX};

/// Ranges with a hole between them are no parts of one array.
bool is_mapped(interval addresses) {
  const std::uintptr_t first = addresses.begin - addresses.begin % host::page_size();
  return msync(pointer_to(first), addresses.end - first, MS_ASYNC) == 0;
}

std::byte* bytes_of(interval addresses) {
  return static_cast<std::byte*>(pointer_to(addresses.begin));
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

device_view::device_view(opencl::device& target, std::span<const host_range_use> ranges,
                         std::span<const interval> unbroken) {
  interval_set reached;
  for (const host_range_use& range : ranges) {
    // OpenCL has no empty memory objects.
    reached.add({range.addresses.begin, std::max(range.addresses.end, range.addresses.begin + 1)});
  }
  for (const interval between : unbroken) {
    if (target.shares_host_memory() || !is_mapped(between)) continue;
    if (between.size() > target.max_buffer_size) {
      throw error(concat("the kernel may measure the distance between two spans, and ",
                         between.size(), " bytes is too far for ", target.name,
                         "; capture one span of both, or use indexes"));
    }
    reached.add(between);
  }
  for (const interval addresses : reached.within(everywhere)) add_region(target, addresses);
  if (!target.shares_host_memory()) copy_in(ranges);
}

void device_view::add_region(opencl::device& target, interval addresses) {
  // Starting at an aligned address keeps every element as aligned as it is on the host.
  const std::uintptr_t origin = addresses.begin - addresses.begin % target.base_alignment;
  const std::size_t bytes = addresses.end - origin;
  regions_.push_back({addresses, origin,
                      target.shares_host_memory()
                          ? opencl::memory::in_place(target, pointer_to(origin), bytes)
                          : opencl::memory::allocate(target, bytes)});
}

void device_view::copy_in(std::span<const host_range_use> ranges) {
  interval_set needed;
  interval_set uncertain;
  for (const host_range_use& range : ranges) {
    if (range.how != access::none && !range.overwritten) needed.add(range.addresses);
    if (writes(range.how))
      uncertain.add({range.addresses.begin, range.addresses.end - range.read_only_tail});
    stored_.add({range.addresses.begin, range.addresses.begin + range.stored_bytes});
  }
  for (const interval certain : stored_.within(everywhere)) uncertain.remove(certain);

  for (const interval piece : uncertain.within(everywhere)) {
    std::size_t unit = std::gcd(piece.begin, piece.end);
    for (const host_range_use& range : ranges) {
      if (!writes(range.how) || !range.addresses.overlaps(piece)) continue;
      unit = std::gcd(unit, std::gcd(range.unit, range.addresses.begin));
    }
    auto kept = std::make_unique<host::block>(piece.size(), 1);
    kept->note_touched();
    const auto [memory, offset] = find(piece.begin);
    opencl::upload(*memory, offset, bytes_of(piece), piece.size(), kept->data());
    needed.remove(piece);
    snapshots_.push_back({piece, unit, std::move(kept)});
  }
  for (const interval piece : needed.within(everywhere)) {
    const auto [memory, offset] = find(piece.begin);
    opencl::upload(*memory, offset, bytes_of(piece), piece.size());
  }
}

device_view::place device_view::find(std::uintptr_t address) const {
  const auto holder = std::ranges::find_if(regions_, [&](const region& each) {
    return each.addresses.overlaps({address, address + 1});
  });
  return {&holder->memory, address - holder->origin};
}

void device_view::copy_back() const {
  for (const interval piece : stored_.within(everywhere)) {
    const auto [memory, offset] = find(piece.begin);
    opencl::download(*memory, offset, bytes_of(piece), piece.size());
  }
  for (const snapshot& sent : snapshots_) {
    const auto [memory, offset] = find(sent.addresses.begin);
    opencl::download(
        *memory, offset, sent.addresses.size(), [&](const std::byte* from, interval part) {
          host::copy_changes(bytes_of(sent.addresses) + part.begin, sent.bytes->data() + part.begin,
                             from, part.size(), sent.unit);
        });
  }
}

}  // namespace clk::detail
