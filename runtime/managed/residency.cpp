#include "managed/residency.hpp"

#include <cstring>

#include "core/storage.hpp"
#include "host/changes.hpp"
#include "managed/pins.hpp"
#include "opencl/transfer.hpp"

namespace clk::detail::heap {
namespace {

constexpr std::size_t smallest_fetch = 64 << 10;
constexpr std::size_t largest_fetch = 256 << 20;
constexpr std::size_t most_streams = 64;
/// Each stretch of protected pages takes two of the 65,530 mappings that Linux allows a process.
constexpr std::size_t most_stretches = 8192;

interval offsets_of(interval addresses) {
  const interval pages = pages_of(addresses);
  return {pages.begin - arena.first, pages.end - arena.first};
}

interval addresses_of(interval offsets) {
  return {arena.first + offsets.begin, arena.first + offsets.end};
}

interval whole_arena() { return addresses_of({0, arena.bytes}); }

std::byte* bytes_at(std::uintptr_t address) { return static_cast<std::byte*>(pointer_to(address)); }

}  // namespace

residency::residency(host::fault_server serve, std::function<void(interval)> on_change)
    : block_(host::block::borrowed{bytes_at(arena.first), arena.bytes}),
      guard_(block_, serve),
      on_change_(std::move(on_change)) {}

void residency::use_lane(lane& target) {
  if (last_command_ && last_command_->owner != &target) wait();
  streams_.clear();
  if (places_ && &places_->owner() == target.driver()) return;
  evict_all();
  places_.emplace(*target.driver());
}

void residency::wait() {
  if (last_command_) last_command_->owner->wait(*last_command_);
  last_command_ = {};
}

bool residency::is_shared(interval addresses) const {
  return guard_.unwritable().contains(offsets_of(addresses));
}

std::vector<interval> residency::host_only(interval addresses) const {
  std::vector<interval> found = guard_.unwritable().gaps(offsets_of(addresses));
  std::ranges::transform(found, found.begin(), addresses_of);
  return found;
}

template <class Visit>
void residency::for_each_placed(interval pages, const Visit& visit) {
  for (const placements::piece* holder : places_->overlapping(pages)) {
    const interval part = intersection(holder->pages, pages);
    visit(part, places_->place_of(*holder, part.begin));
  }
}

void residency::drop_copies(interval pages) {
  sent_.erase(sent_.lower_bound(pages.begin), sent_.lower_bound(pages.end));
}

void residency::evict(interval pages) {
  for (const placements::piece* old : places_->overlapping(pages)) {
    bring_home(old->pages, access::write);
    wait();
    drop_copies(old->pages);
    layout_ += old->own ? 0 : 1;
    places_->remove(*old);
  }
}

void residency::evict_all() {
  if (!places_) return;
  evict(whole_arena());
  wait();
  ++layout_;
  opencl::device& owner = places_->owner();
  places_.emplace(owner);
}

bool residency::abandon_contents(interval pages) {
  for (const interval closed : guard_.unreadable().within(offsets_of(pages)))
    undefined_.add(addresses_of(closed));
  return guard_.unwritable().overlaps(offsets_of(pages));
}

void residency::discard(interval pages) {
  undefined_.remove(pages);
  guard_.allow_access(offsets_of(pages));
  if (!places_) return;
  const placements::piece* holder = places_->find(pages);
  if (holder != nullptr && holder->own) evict(pages);
}

void residency::abandon_device() {
  guard_.lift();
  guard_.give_up();
  std::ignore = last_command_.detach();
  std::construct_at(&places_);  // releasing its memory would call the driver
}

bool residency::share(interval addresses, interval skipped) {
  if (is_shared(addresses)) return true;
  for (const interval gap : host_only(addresses)) {
    for (const interval pages : pinned_pages(gap).gaps(gap)) {
      if (guard_.unwritable().part_count() < most_stretches) protect_and_send(pages, skipped);
    }
  }
  send_changes(addresses);
  return is_shared(addresses);
}

void residency::protect_and_send(interval pages, interval skipped) {
  const interval offsets = offsets_of(pages);
  interval_set needed;
  needed.add(pages);
  needed.remove(skipped);
  summaries_.drop(pages);
  try {
    // This comes before the upload, or another thread's write in between would be lost.
    if (!guard_.forbid_writes(offsets)) return guard_.allow_access(offsets);
    drop_copies(pages);
    for (const interval missing : needed.within(pages)) {
      wait();
      for_each_placed(missing, [](interval part, place to) {
        opencl::upload(*to.memory, to.offset, bytes_at(part.begin), part.size());
      });
    }
  } catch (...) {
    guard_.allow_access(offsets);
    throw;
  }
}

void residency::send_changes(interval addresses) {
  for (const interval pages : host_only(addresses)) {
    interval_set changed;
    for (std::uintptr_t page = pages.begin; page < pages.end; page += page_bytes) {
      const auto known = sent_.find(page);
      if (known == sent_.end() ||
          std::memcmp(known->second.data(), bytes_at(page), page_bytes) != 0)
        changed.add({page, page + page_bytes});
    }
    for (const interval stale : changed.within(pages)) {
      wait();
      summaries_.drop(stale);
      drop_copies(stale);
      for_each_placed(stale, [&](interval part, place to) {
        std::vector<page_copy> copies(part.size() / page_bytes);
        opencl::upload(*to.memory, to.offset, bytes_at(part.begin), part.size(),
                       copies.front().data());
        for (std::size_t i = 0; i < copies.size(); ++i)
          sent_[part.begin + i * page_bytes] = copies[i];
      });
    }
  }
}

void residency::take_changes(interval pages) {
  for_each_placed(pages, [&](interval part, place from) {
    opencl::download(
        *from.memory, from.offset, part.size(), [&](const std::byte* after, interval got) {
          for (std::size_t at = got.begin; at < got.end; at += page_bytes, after += page_bytes) {
            page_copy& before = sent_.at(part.begin + at);
            host::copy_changes(bytes_at(part.begin + at), before.data(), after, page_bytes, 1);
            std::memcpy(before.data(), after, page_bytes);
          }
        });
  });
}

void residency::note_written(interval addresses) {
  const interval offsets = offsets_of(addresses);
  undefined_.remove(pages_of(addresses));
  summaries_.drop(addresses);
  if (guard_.unreadable().contains(offsets)) return;
  for (const interval compared : host_only(addresses)) take_changes(compared);
  for (const interval shared : guard_.unwritable().within(offsets)) {
    // A system call that came meanwhile is waiting for the heap's lock, and then fetches these.
    if (!guard_.forbid_access(shared) || guard_.unreadable().part_count() > most_stretches)
      fetch(addresses_of(shared));
  }
}

void residency::fetch(interval pages) {
  for (const interval undefined : undefined_.within(pages_of(pages))) {
    guard_.allow_access(offsets_of(undefined));
    undefined_.remove(undefined);
    on_change_(undefined);
  }
  for (const interval offsets : guard_.unreadable().within(offsets_of(pages))) {
    wait();
    guard_.write_unseen(offsets, [&](std::byte* start) {
      for_each_placed(addresses_of(offsets), [&](interval part, place from) {
        opencl::download(*from.memory, from.offset, start + (part.begin - arena.first),
                         part.size());
      });
    });
    guard_.allow_reads(offsets);
  }
}

void residency::bring_home(interval addresses, access how) {
  addresses = intersection(addresses, whole_arena());
  if (addresses.empty() || !guard_.unwritable().overlaps(offsets_of(addresses))) return;
  fetch(addresses);
  if (!writes(how)) return;
  guard_.allow_access(offsets_of(addresses));
  on_change_(pages_of(addresses));
}

interval residency::with_read_ahead(std::uintptr_t address, interval closed) {
  if (guard_.unwritable().part_count() + guard_.unreadable().part_count() > most_stretches)
    return closed;
  interval wanted{address & -smallest_fetch, (address & -smallest_fetch) + smallest_fetch};
  const auto goes_on = [&](interval last) {
    return last.end - wanted.begin <= smallest_fetch || wanted.end - last.begin <= smallest_fetch;
  };
  if (const auto last = std::ranges::find_if(streams_, goes_on); last != streams_.end()) {
    const std::size_t bytes = std::clamp(4 * last->size(), smallest_fetch, largest_fetch);
    (address >= last->begin ? wanted.end : wanted.begin) =
        address >= last->begin ? wanted.begin + bytes : wanted.end - bytes;
    streams_.erase(last);
  }
  if (streams_.size() == most_streams) streams_.erase(streams_.begin());
  return streams_.emplace_back(intersection(wanted, closed));
}

/// A write to an inaccessible page faults twice: first as a read.
void residency::serve_touch(std::uintptr_t address) {
  if (const interval undefined = undefined_.part_at(address); !undefined.empty())
    return fetch(intersection(undefined, block_of(address).addresses));
  const std::size_t offset = address - arena.first;
  const bool is_read = !guard_.unreadable().part_at(offset).empty();
  interval closed =
      addresses_of((is_read ? guard_.unreadable() : guard_.unwritable()).part_at(offset));
  if (closed.empty()) return;  // another thread was first
  // Neighbouring allocations have lives of their own.
  if (const block whole = block_of(address); whole.owns_pages)
    closed = intersection(closed, whole.addresses);
  if (is_read) return fetch(with_read_ahead(address, closed));
  // What the program has just read ahead, it is likely to write too.
  const auto fetched = std::ranges::find_if(
      streams_, [&](interval last) { return last.overlaps({address, address + 1}); });
  bring_home(
      fetched != streams_.end() ? intersection(*fetched, closed) : with_read_ahead(address, closed),
      access::write);
}

void residency::make_readable(interval addresses) {
  const interval closed = guard_.unreadable().part_at(addresses.begin - arena.first);
  if (!closed.empty()) fetch(with_read_ahead(addresses.begin, addresses_of(closed)));
}

}  // namespace clk::detail::heap
