#include "managed/mirror.hpp"

#include <cstring>

#include "core/storage.hpp"
#include "host/changes.hpp"
#include "managed/declared_objects.hpp"
#include "opencl/transfer.hpp"

namespace clk::detail::heap {
namespace {

constexpr interval all_addresses{0, SIZE_MAX};
/// Small allocations are placed in pieces of at most this, so that they fill the segments.
constexpr std::size_t largest_piece = 16 << 20;

std::byte* first_byte(interval addresses) {
  return static_cast<std::byte*>(pointer_to(addresses.begin));
}

}  // namespace

void open_buffers(interval addresses, access how) {
  for (const std::shared_ptr<storage>& buffer : storage::overlapping(addresses)) {
    const std::uintptr_t first = number_of(buffer->host);
    const interval part = intersection(addresses, {first, first + buffer->size()});
    const std::scoped_lock lock(buffer->mutex);
    buffer->use_on_host(buffer->bytes_at(first_byte(part), part.size()), how, false);
  }
}

mirror::mirror(residency& memory, const heap_use& use, std::span<const root> roots)
    : memory_(memory),
      roots_(roots.begin(), roots.end()),
      reach_(use, [&memory](interval addresses) {
        arena.holds(addresses.begin) ? memory.make_readable(addresses)
                                     : open_buffers(pages_of(addresses), access::read);
      }) {
  reach_.add(roots);
}

bool mirror::search(std::size_t most_objects) {
  if (!reach_.search(most_objects)) return false;
  reach::memory& found = reach_.found;
  if (!std::exchange(found.has_grown, false)) return true;
  pages_ = protectable_ = found.shared_pages;
  for (const interval loose : found.loose_pages.within(all_addresses)) protectable_.remove(loose);
  const std::uintptr_t frame = number_of(__builtin_frame_address(0));
  for (const auto& [begin, end] : found.allocations) {
    pages_.add({begin, end});
    arena.flags_of(begin) |= known_to_device;
    if (!holds({begin, end}, frame)) protectable_.add({begin, end});
  }
  bytes_ = 0;
  for (const interval_set* part : {&pages_, &found.foreign}) {
    for (const interval stretch : part->within(all_addresses)) bytes_ += stretch.size();
  }
  layout_ = 0;
  return true;
}

bool mirror::serves(const heap_use& use, std::span<const root> roots) const {
  return std::ranges::equal(roots, roots_) && reach_.has_types(use);
}

bool mirror::leads_into(const mirror& other) const {
  // Memory outside the heap may go away unnoticed once it is no root.
  const auto is_alike = [](const root& own, const root& theirs) {
    return own == theirs || (own.is != root::kind::contents && own.is == theirs.is &&
                             arena.holds(own.first) && arena.holds(theirs.first));
  };
  return std::ranges::equal(roots_, other.roots_, is_alike) && reach_.leads_into(other.reach_);
}

void mirror::note_changed(interval pages) {
  for (const interval part : pages_.within(pages)) changed_.add(part);
}

bool mirror::update(std::span<const root> roots) {
  for (const interval part : unwatched_.within(all_addresses)) changed_.add(part);
  changed_.add({0, arena.first});
  changed_.add({arena.first + arena.bytes, SIZE_MAX});
  if (!reach_.look_again(std::exchange(changed_, {}))) return false;
  if (!std::ranges::equal(roots, roots_)) {
    roots_.assign(roots.begin(), roots.end());
    reach_.add(roots);
  }
  search();
  if (objects_in_foreign() != objects_) layout_ = 0;
  return true;
}

std::vector<interval> mirror::objects_in_foreign() const {
  std::vector<interval> found;
  if (foreign().empty()) return found;
  const std::shared_ptr<const known_objects> known = all_known_objects();
  for (const interval region : foreign().within(all_addresses))
    std::ranges::copy(known->overlapping(region), std::back_inserter(found));
  return found;
}

bool mirror::place_pages(interval pages, std::size_t& to_come) {
  placements& places = memory_.places();
  to_come -= pages.size();
  const placements::piece* holder = places.find(pages);
  if (holder != nullptr && !holder->own) return true;
  memory_.evict(pages);
  const std::optional<pool_place> at = places.take(pages.size(), to_come);
  if (at) places.add_pooled(pages, *at);
  return at.has_value();
}

bool mirror::place_all() {
  placements& places = memory_.places();
  // Making room for one piece may evict another, which the next round then places again.
  while (layout_ != memory_.layout()) {
    const std::uint64_t layout = memory_.layout();
    interval_set slices;
    for (const interval stretch : reach_.found.shared_pages.within(all_addresses))
      slices.add({stretch.begin & -slice_bytes, (stretch.end + slice_bytes - 1) & -slice_bytes});
    std::vector<interval> pieces;
    for (const interval stretch : slices.within(all_addresses)) {
      for (const placements::piece* old : places.overlapping(stretch)) {
        const interval whole{(old->pages.begin + slice_bytes - 1) & -slice_bytes,
                             old->pages.end & -slice_bytes};
        if (!old->own && !whole.empty()) slices.remove(whole);
      }
    }
    for (const interval stretch : slices.within(all_addresses)) {
      for (std::uintptr_t begin = stretch.begin; begin < stretch.end; begin += largest_piece)
        pieces.push_back({begin, std::min(stretch.end, begin + largest_piece)});
    }
    for (const auto& [begin, end] : reach_.found.allocations) pieces.push_back({begin, end});
    std::erase_if(pieces, [&](interval pages) {
      const placements::piece* holder = places.find(pages);
      return holder != nullptr && !holder->own;
    });
    std::ranges::stable_sort(pieces, std::greater(), &interval::size);
    std::size_t to_come = 0;
    for (const interval pages : pieces) to_come += pages.size();
    for (const interval region : foreign().within(all_addresses))
      to_come += pages_of(region).size();
    for (const interval pages : pieces) {
      if (!place_pages(pages, to_come)) return false;
    }
    if (layout != memory_.layout()) continue;

    regions_.clear();
    for (const interval region : foreign().within(all_addresses)) {
      to_come -= pages_of(region).size();
      const std::optional<pool_place> at = places.take(pages_of(region).size(), to_come);
      if (!at) return false;
      regions_.push_back({region, *at + region.begin % page_bytes});
    }
    if (!places.take(0, 0)) return false;  // so that there is scratch memory
    sent_.assign(regions_.size(), {});
    objects_ = objects_in_foreign();
    table_.emplace(places, pages_, regions_, objects_);
    layout_ = layout;
  }
  return true;
}

void mirror::send() {
  unwatched_ = {};
  for (const interval stretch : pages_.within(all_addresses)) {
    for (const interval part : protectable_.within(stretch)) {
      memory_.share(part);
    }
    for (const interval part : protectable_.gaps(stretch)) memory_.send_changes(part);
    for (const interval part : memory_.host_only(stretch)) unwatched_.add(part);
  }
  send_foreign();
}

void mirror::send_foreign() {
  for (std::size_t i = 0; i < regions_.size(); ++i) {
    const interval region = regions_[i].addresses;
    open_buffers(region, access::read);
    if (!sent_[i].empty() && std::memcmp(sent_[i].data(), first_byte(region), region.size()) == 0)
      continue;
    std::vector<std::byte> copy = std::exchange(sent_[i], {});
    copy.resize(region.size());
    const place to = memory_.places().place_of(regions_[i].place);
    memory_.wait();
    opencl::upload(*to.memory, to.offset, first_byte(region), region.size(), copy.data());
    sent_[i] = std::move(copy);
  }
}

place mirror::find(interval addresses) const {
  const placements& places = memory_.places();
  if (arena.holds(addresses.begin))
    return places.place_of(*places.find(addresses), addresses.begin);
  const auto holder = std::ranges::find_if(
      regions_, [&](const placed_region& each) { return contains(each.addresses, addresses); });
  return places.place_of(holder->place + (addresses.begin - holder->addresses.begin));
}

interval_set mirror::take_back(const interval_set& ranges, bool wrote_through_pointers) {
  interval_set written = wrote_through_pointers ? table_->take_writes() : interval_set();
  for (const interval range : ranges.within(all_addresses))
    written.add(arena.holds(range.begin) ? pages_of(range) : range);
  for (const interval pages : written.within({arena.first, arena.first + arena.bytes}))
    memory_.note_written(pages);
  for (std::size_t i = 0; i < regions_.size(); ++i) {
    const interval region = regions_[i].addresses;
    if (!written.overlaps(region)) continue;
    open_buffers(region, access::write);
    const place from = memory_.places().place_of(regions_[i].place);
    opencl::download(
        *from.memory, from.offset, region.size(), [&](const std::byte* after, interval part) {
          std::byte* const before = sent_[i].data() + part.begin;
          host::copy_changes(first_byte(region) + part.begin, before, after, part.size(), 1);
          std::memcpy(before, after, part.size());
        });
  }
  return written;
}

}  // namespace clk::detail::heap
