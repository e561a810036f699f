#include "managed/reach.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstring>

#include "core/host_ranges.hpp"

namespace clk::detail::heap {
namespace {

/// Looking at a page again takes about as long as visiting this many objects.
constexpr std::size_t work_for_page = 8;

/// The bytes of a page that blocks can lie in: an allocator leaves some at both ends of a slice.
std::size_t usable_bytes(std::uintptr_t page) {
  constexpr std::size_t most_skipped = 512;
  const std::uintptr_t slice = page & -slice_bytes;
  const interval first = block_of(page).addresses;
  const std::uintptr_t end =
      slice + slice_bytes - (slice + slice_bytes - first.begin) % first.size();
  const interval usable = intersection({page, page + page_bytes}, {slice + most_skipped, end});
  return usable.empty() ? 0 : usable.size();
}

bool is_member(const pointee_link& link) {
  return link.is == pointee_link::kind::part && link.stride == 0;
}

/// The entries of freed blocks linger, and may no longer agree with their neighbours'.
bool is_whole(interval small) {
  if (small.begin / page_bytes == (small.end - 1) / page_bytes) return true;
  for (std::uintptr_t at = small.begin; at < small.end; at = (at | (page_bytes - 1)) + 1) {
    const block seen = block_of(at);
    if (seen.owns_pages || seen.addresses.begin != small.begin || seen.addresses.end != small.end)
      return false;
  }
  return true;
}

}  // namespace

reach::reach(const heap_use& use, std::function<void(interval)> make_readable)
    : types_(use.types.begin(), use.types.end()),
      links_(use.links.begin(), use.links.end()),
      make_readable_(std::move(make_readable)) {}

bool reach::has_types(const heap_use& use) const {
  return std::ranges::equal(use.types, types_) && std::ranges::equal(use.links, links_);
}

bool reach::leads_into(const reach& other) const {
  const auto is_shared = [&](const auto& each) { return other.pages_.contains(each.first); };
  return has_types({other.types_, other.links_, false, false}) &&
         2 * static_cast<std::size_t>(std::ranges::count_if(pages_, is_shared)) > pages_.size();
}

void reach::add(std::span<const root> roots) {
  patch_work_ += round_ > 1 ? 1 : 0;
  for (const root& each : roots) start_from(each);
}

bool reach::look_again(const interval_set& changed) {
  ++round_;
  mappings_ = {};
  if (!mappings_are_same()) return false;
  std::vector<std::uintptr_t> stale;
  for (const interval part : changed.within({0, SIZE_MAX})) {
    for (const interval pages : watched_.within(part)) {
      // A packed pointer may lie across the start of a page.
      const bool has_earlier =
          watched_.contains({pages.begin - 1, pages.begin}) &&
          std::ranges::any_of(marks_of(pages.begin - 1).seen, &sightings::skew);
      for (std::uintptr_t page = pages.begin - (has_earlier ? page_bytes : 0); page < pages.end;
           page += page_bytes) {
        const page_marks& marks = marks_of(page);
        if (digest_of(page, purpose::vtable) != marks.layout_digest) return false;
        const bool differs = digest_of(page, purpose::pointer) != marks.pointer_digest;
        if (differs || marks.has_dangling) stale.push_back(page);
        if (differs || is_patched()) patch_work_ += work_for_page;
      }
    }
  }
  if (patch_work_ > first_work_ || stale.size() > pages_.size() / 4 + 16) return false;
  for (const std::uintptr_t page : stale) {
    touch(page).has_dangling = false;
    // Following adds to the list.
    for (const sightings& each : std::vector(marks_of(page).seen)) {
      if (each.as == purpose::pointer)
        each.words.for_each(
            [&](std::size_t at) { follow_stored(page + at + each.skew, each.type); });
    }
  }
  return true;
}

bool reach::mappings_are_same() {
  return std::ranges::all_of(known_mappings_, [&](const auto& each) {
    const interval now = mappings_.around(each.second.address);
    return std::pair(now.begin, now.end) == each.first;
  });
}

bool reach::search(std::size_t most_objects) {
  std::size_t& work = round_ == 1 ? first_work_ : patch_work_;
  for (; !pending_.empty(); ++work) {
    if (most_objects-- == 0) return false;
    objects& top = pending_.back();
    const objects next = top;
    top.first += top.stride;
    if (--top.count == 0 || top.stride == 0 || top.first >= top.bounds.end) pending_.pop_back();
    visit(next.first, next.type, next.bounds);
  }
  finish();
  return true;
}

void reach::finish() {
  std::ranges::sort(touched_);
  for (const std::uintptr_t page : std::exchange(touched_, {})) {
    const interval whole{page, page + page_bytes};
    page_marks& marks = marks_of(page);
    marks.is_touched = false;
    marks.pointer_digest = digest_of(page, purpose::pointer);
    marks.layout_digest = digest_of(page, purpose::vtable);
    watched_.add(whole);
    if (marks.claimed_bytes == 0) continue;
    const bool is_loose = marks.claimed_bytes < usable_bytes(page);
    found.has_grown |=
        !found.shared_pages.contains(whole) || is_loose != found.loose_pages.contains(whole);
    found.shared_pages.add(whole);
    arena.flags_of(page) |= known_to_device;
    is_loose ? found.loose_pages.add(whole) : found.loose_pages.remove(whole);
  }
}

reach::page_marks& reach::marks_of(std::uintptr_t address) {
  const std::uintptr_t page = address & -page_bytes;
  if (page != last_page_) last_marks_ = &pages_[last_page_ = page];
  return *last_marks_;
}

reach::page_marks& reach::touch(std::uintptr_t address) {
  page_marks& marks = marks_of(address);
  if (!std::exchange(marks.is_touched, true)) touched_.push_back(address & -page_bytes);
  return marks;
}

bool reach::is_new(std::uintptr_t address, std::uint32_t type, purpose as) {
  std::vector<sightings>& seen = marks_of(address).seen;
  const auto skew = static_cast<std::uint8_t>(address % 8);
  auto known = std::ranges::find_if(seen, [&](const sightings& each) {
    return each.type == type && each.as == as && each.skew == skew;
  });
  if (known == seen.end()) known = seen.insert(known, {type, as, skew, {}});
  if (!known->words.add(address)) return false;
  touch(address);
  if (address % page_bytes > page_bytes - 8 && as == purpose::pointer) touch(address + 7);
  return true;
}

std::uintptr_t reach::word_at(std::uintptr_t address) {
  std::uintptr_t word = 0;
  for (const std::uintptr_t byte : {address + sizeof word - 1, address}) {
    if (std::exchange(marks_of(byte).readable_in, round_) != round_)
      make_readable_({byte, byte + 1});
  }
  std::memcpy(&word, pointer_to(address), sizeof word);
  return word;
}

std::uint64_t reach::digest_of(std::uintptr_t page, purpose as) {
  const interval first = as == purpose::vtable ? block_of(page).addresses : interval{};
  std::uint64_t digest = XXH3_64bits(&first, sizeof first);
  for (const sightings& each : marks_of(page).seen) {
    if (each.as != as) continue;
    std::array<std::uintptr_t, page_bytes / 8> words;
    std::size_t count = 0;
    each.words.for_each([&](std::size_t at) { words[count++] = word_at(page + at + each.skew); });
    digest = XXH3_64bits_withSeed(words.data(), count * sizeof words[0], digest);
  }
  return digest;
}

void reach::start_from(const root& given) {
  const interval addresses{given.first, given.first + given.bytes};
  if (given.is == root::kind::pointer) {
    const pointee& type = types_[given.type];
    for (const pointee_link& link : std::span(links_).subspan(type.first_link, type.link_count)) {
      const std::uintptr_t first = given.first + link.offset;
      if (is_member(link) && !arena.holds(first)) members_.push_back({first, first + link.count});
    }
    follow(given.first, given.type);
    return;
  }
  if (given.is == root::kind::elements)
    arena.holds(given.first) ? claim(block_of(given.first)) : add_foreign(addresses);
  if (given.type != root::plain_data)
    pending_.push_back({given.first, SIZE_MAX, types_[given.type].size, given.type, addresses});
}

void reach::claim(const block& whole) {
  const auto [begin, end] = whole.addresses;
  if (whole.owns_pages) found.has_grown |= found.allocations.emplace(begin, end).second;
  if (whole.owns_pages || begin == end || !marks_of(begin).claimed.add(begin)) return;
  for (std::uintptr_t page = begin & -page_bytes; page < end; page += page_bytes)
    touch(page).claimed_bytes += intersection(whole.addresses, {page, page + page_bytes}).size();
}

void reach::follow_stored(std::uintptr_t address, std::uint32_t type) {
  if (!follow(word_at(address), type)) marks_of(address).has_dangling = true;
}

/// False if it leads into the heap, but to no allocation.
bool reach::follow(std::uintptr_t pointer, std::uint32_t type) {
  if (!arena.holds(pointer)) {
    reach_into(mapping_of(pointer), pointer, type);
    return true;
  }
  const block whole = block_of(pointer);
  if (whole.addresses.empty() || (!whole.owns_pages && !is_whole(whole.addresses))) return false;
  claim(whole);
  reach_into(whole.addresses, pointer, type);
  return true;
}

interval reach::mapping_of(std::uintptr_t address) {
  if (address < null_bytes) return {};
  const interval whole = mappings_.around(address);
  if (whole.empty()) return {};
  known_mapping& known =
      known_mappings_.try_emplace({whole.begin, whole.end}, address, live_part(whole))
          .first->second;
  if (address < known.live.begin) known.live = live_part(whole);
  return known.live;
}

void reach::add_foreign(interval addresses) {
  found.has_grown |= !found.foreign.contains(addresses);
  found.foreign.add(addresses);
}

void reach::reach_into(interval bounds, std::uintptr_t pointer, std::uint32_t number) {
  if (bounds.empty() || pointer < bounds.begin) return;
  const pointee& type = types_[number];
  if (!arena.holds(pointer)) {
    const interval object{pointer, pointer + std::max<std::size_t>(type.reach, 1)};
    add_foreign(type.is_indexed ? bounds : intersection(bounds, object));
  }
  if (type.link_count == 0) return;
  if (!type.is_indexed) return pending_.push_back({pointer, 1, 0, number, bounds});
  const std::size_t stride = std::max<std::size_t>(type.size, 8);
  const std::uintptr_t start = type.size < 8 ? pointer & -std::uintptr_t{8} : pointer;
  if (start < bounds.begin) return;
  const std::uintptr_t first = bounds.begin + (start - bounds.begin) % stride;
  if (first < bounds.end && is_new(first, number, purpose::array))
    pending_.push_back({first, SIZE_MAX, stride, number, bounds});
}

void reach::visit(std::uintptr_t object, std::uint32_t number, interval bounds) {
  if (object >= bounds.end || !is_new(object, number, purpose::object)) return;
  const pointee& type = types_[number];
  for (const pointee_link& link : std::span(links_).subspan(type.first_link, type.link_count)) {
    const std::uintptr_t at = object + link.offset;
    if (!holds(bounds, at) || is_member(link)) continue;
    if (link.is == pointee_link::kind::part) {
      pending_.push_back(
          {at, link.count != 0 ? link.count : SIZE_MAX, link.stride, link.to, bounds});
    } else if (link.is == pointee_link::kind::cast) {
      if (is_possible(link, object, bounds)) reach_into(bounds, at, link.to);
    } else if (link.is == pointee_link::kind::pointer && at + 8 <= bounds.end &&
               is_new(at, link.to, purpose::pointer)) {
      follow_stored(at, link.to);
    }
  }
}

bool reach::is_possible(const pointee_link& cast, std::uintptr_t object, interval bounds) {
  const std::uintptr_t source = object + cast.count;
  if (cast.stride != 0) {
    if (!contains(bounds, {source, source + 8})) return false;
    is_new(source, 0, purpose::vtable);
    return word_at(source) == cast.stride;
  }
  const interval result{object + cast.offset, object + cast.offset + types_[cast.to].size};
  return std::ranges::none_of(members_, [&](interval member) {
    return holds(member, source) && !contains(member, result);
  });
}

}  // namespace clk::detail::heap
