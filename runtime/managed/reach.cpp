#include "managed/reach.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <cstring>
#include <set>
#include <unordered_map>
#include <utility>

#include "core/host_ranges.hpp"
#include "managed/mappings.hpp"

namespace clk::detail::heap {
namespace {

std::uintptr_t word_at(std::uintptr_t address) {
  std::uintptr_t word = 0;
  std::memcpy(&word, pointer_to(address), sizeof word);
  return word;
}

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

class search {
 public:
  search(const heap_use& use, const std::function<void(interval)>& make_readable)
      : use_(use), make_readable_(make_readable) {}

  void start_from(const root& given) {
    const interval addresses{given.first, given.first + given.bytes};
    if (given.is == root::kind::pointer) {
      follow(given.first, given.type);
    } else if (given.is == root::kind::elements) {
      arena.holds(given.first) ? claim(block_of(given.first)) : found_.foreign.add(addresses);
    }
    if (given.is != root::kind::pointer && given.type != root::plain_data)
      pending_.push_back(
          {given.first, SIZE_MAX, use_.types[given.type].size, given.type, addresses});
    while (!pending_.empty()) {
      objects& top = pending_.back();
      const objects next = top;
      top.first += top.stride;
      if (--top.count == 0 || top.stride == 0 || top.first >= top.bounds.end) pending_.pop_back();
      visit(next.first, next.type, next.bounds);
    }
  }

  reach result() && {
    std::vector<std::uintptr_t> in_order;
    in_order.reserve(pages_.size());
    for (const auto& [page, unused] : pages_) in_order.push_back(page);
    std::ranges::sort(in_order);
    for (const std::uintptr_t page : in_order) {
      page_marks& marks = pages_[page];
      marks.searched.digest = marks.searched.current_digest(page);
      found_.searched.emplace_hint(found_.searched.end(), page, marks.searched);
      if (marks.claimed_bytes == 0) continue;
      found_.shared_pages.add({page, page + page_bytes});
      if (marks.claimed_bytes < usable_bytes(page))
        found_.loose_pages.add({page, page + page_bytes});
    }
    for (const auto& [begin, end] : allocations_) found_.allocations.push_back({begin, end});
    return std::move(found_);
  }

 private:
  struct objects {
    std::uintptr_t first;
    std::size_t count;
    std::size_t stride;
    std::uint32_t type;
    interval bounds;
  };

  using word_set = std::bitset<page_bytes / 8>;

  struct page_marks {
    searched_page searched;
    word_set claimed;  // where blocks start
    std::size_t claimed_bytes = 0;
    bool is_readable = false;
    std::vector<std::pair<std::uint32_t, word_set>> seen;  // by type and purpose
  };

  page_marks& marks_of(std::uintptr_t address) {
    const std::uintptr_t page = address & -page_bytes;
    if (page != last_page_) last_marks_ = &pages_[last_page_ = page];
    return *last_marks_;
  }

  static bool add(word_set& words, std::uintptr_t address) {
    auto bit = words[address % page_bytes / 8];
    return !bit && (bit = true);
  }

  bool is_new(std::uintptr_t address, std::uint32_t type, bool as_array) {
    auto& seen = marks_of(address).seen;
    const std::uint32_t key = 2 * type + (as_array ? 1 : 0);
    auto known = std::ranges::find(seen, key, &std::pair<std::uint32_t, word_set>::first);
    if (known == seen.end()) known = seen.insert(known, {key, {}});
    return add(known->second, address);
  }

  void claim(const block& whole) {
    const auto [begin, end] = whole.addresses;
    if (whole.owns_pages) allocations_.emplace(begin, end);
    if (whole.owns_pages || begin == end || !add(marks_of(begin).claimed, begin)) return;
    for (std::uintptr_t page = begin & -page_bytes; page < end; page += page_bytes)
      marks_of(page).claimed_bytes +=
          intersection(whole.addresses, {page, page + page_bytes}).size();
  }

  void follow(std::uintptr_t pointer, std::uint32_t type) {
    if (!arena.holds(pointer)) return reach_into(mapping_of(pointer), pointer, type);
    const block whole = block_of(pointer);
    // The entries of freed blocks linger, and may no longer agree with their neighbours'.
    if (whole.addresses.empty() || (!whole.owns_pages && !is_whole(whole.addresses))) return;
    claim(whole);
    reach_into(whole.addresses, pointer, type);
  }

  static bool is_whole(interval small) {
    if (small.begin / page_bytes == (small.end - 1) / page_bytes) return true;
    for (std::uintptr_t at = small.begin; at < small.end; at = (at | (page_bytes - 1)) + 1) {
      const block seen = block_of(at);
      if (seen.owns_pages || seen.addresses.begin != small.begin || seen.addresses.end != small.end)
        return false;
    }
    return true;
  }

  interval mapping_of(std::uintptr_t address) {
    if (address < null_bytes) return {};
    const interval whole = mappings_.around(address);
    if (whole.empty()) return {};
    const auto [known, is_added] =
        live_parts_.try_emplace({whole.begin, whole.end}, live_part(whole));
    if (is_added) found_.mappings.emplace_back(address, whole);
    return known->second;
  }

  void reach_into(interval bounds, std::uintptr_t pointer, std::uint32_t number) {
    if (bounds.empty() || pointer < bounds.begin) return;
    const pointee& type = use_.types[number];
    if (!arena.holds(pointer)) {
      const interval object{pointer, pointer + std::max<std::size_t>(type.reach, 1)};
      const interval needed = type.is_indexed ? bounds : intersection(bounds, object);
      if (!needed.empty()) found_.foreign.add(needed);
    }
    if (type.link_count == 0) return;
    if (!type.is_indexed) return pending_.push_back({pointer, 1, 0, number, bounds});
    const std::size_t stride = std::max<std::size_t>(type.size, 8);
    const std::uintptr_t start = type.size < 8 ? pointer & -std::uintptr_t{8} : pointer;
    if (start < bounds.begin) return;
    const std::uintptr_t first = bounds.begin + (start - bounds.begin) % stride;
    if (first < bounds.end && is_new(first, number, true))
      pending_.push_back({first, SIZE_MAX, stride, number, bounds});
  }

  void visit(std::uintptr_t object, std::uint32_t number, interval bounds) {
    if (object % 8 != 0 || object >= bounds.end || !is_new(object, number, false)) return;
    const pointee& type = use_.types[number];
    for (const pointee_link& link : use_.links.subspan(type.first_link, type.link_count)) {
      const std::uintptr_t at = object + link.offset;
      if (at < bounds.begin || at >= bounds.end) continue;
      if (link.is == pointee_link::kind::part) {
        pending_.push_back(
            {at, link.count != 0 ? link.count : SIZE_MAX, link.stride, link.to, bounds});
      } else if (link.is == pointee_link::kind::cast) {
        if (link.stride == 0 || has_vtable(object + link.count, link.stride, bounds))
          reach_into(bounds, at, link.to);
      } else if (at % 8 == 0 && at + 8 <= bounds.end) {
        follow(read_pointer(at), link.to);
      }
    }
  }

  /// The cast of a virtual call names the vtable pointer that it takes, and where that lies.
  bool has_vtable(std::uintptr_t address, std::uintptr_t wanted, interval bounds) {
    return contains(bounds, {address, address + 8}) && read_pointer(address) == wanted;
  }

  std::uintptr_t read_pointer(std::uintptr_t address) {
    page_marks& marks = marks_of(address);
    if (!std::exchange(marks.is_readable, true)) make_readable_({address, address + 8});
    add(marks.searched.pointers, address);
    return word_at(address);
  }

  const heap_use& use_;
  const std::function<void(interval)>& make_readable_;
  mappings mappings_;
  std::map<std::pair<std::uintptr_t, std::uintptr_t>, interval> live_parts_;
  reach found_;
  std::set<std::pair<std::uintptr_t, std::uintptr_t>> allocations_;
  std::vector<objects> pending_;
  std::unordered_map<std::uintptr_t, page_marks> pages_;
  std::uintptr_t last_page_ = 1;
  page_marks* last_marks_ = nullptr;
};

}  // namespace

std::uint64_t searched_page::current_digest(std::uintptr_t page) const {
  std::array<std::uintptr_t, 2 + page_bytes / 8> words;
  std::size_t count = 0;
  const interval first = block_of(page).addresses;
  words[count++] = first.begin;
  words[count++] = first.end;
  for (std::size_t i = 0; i < pointers.size(); ++i) {
    if (pointers[i]) words[count++] = word_at(page + 8 * i);
  }
  return XXH3_64bits(words.data(), count * sizeof words[0]);
}

reach find_reach(const heap_use& use, std::span<const root> roots,
                 const std::function<void(interval)>& make_readable) {
  search all(use, make_readable);
  for (const root& each : roots) all.start_from(each);
  return std::move(all).result();
}

}  // namespace clk::detail::heap
