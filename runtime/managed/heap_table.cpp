#include "managed/heap_table.hpp"

#include <cstring>

#include "opencl/transfer.hpp"
#include "support/arithmetic.hpp"

namespace clk::detail::heap {
namespace {

/// The first words of the table. Those that say where something is count words too.
enum header : std::uint8_t {
  first,
  bytes,
  own_pages,
  leaves,
  regions,
  region_count,
  flags,
  header_words = 8
};

constexpr std::size_t entry_words = 4;
constexpr std::size_t leaf_entries = 512;
constexpr std::size_t leaf_bytes = leaf_entries * page_bytes;

constexpr interval everywhere{0, SIZE_MAX};

/// The header, and a leaf of empty entries.
std::vector<std::uint64_t> empty_table() {
  return std::vector<std::uint64_t>(header_words + leaf_entries * entry_words);
}

/// Each object in it gets an entry, and so does each gap between them.
void add_region(std::vector<std::uint64_t>& words, const placed_region& region, std::size_t flag,
                std::span<const interval> objects) {
  constexpr std::uint64_t may_be_end = std::uint64_t{1} << 63;
  const auto& [addresses, at] = region;
  std::uintptr_t done = addresses.begin;
  bool follows_object = false;
  const auto add_up_to = [&](std::uintptr_t end, bool is_object) {
    if (end <= done) return;
    if (words[region_count]++ == 0) words[regions] = words.size();
    const std::uint64_t bits = std::exchange(follows_object, is_object) ? may_be_end : 0;
    words.insert(words.end(), {done, end - done, at - addresses.begin, flag | bits});
    done = end;
  };
  for (auto each = std::ranges::upper_bound(objects, done, {}, &interval::end);
       each != objects.end() && each->begin < addresses.end; ++each) {
    add_up_to(each->begin, false);
    add_up_to(std::min(each->end, addresses.end), true);
  }
  add_up_to(addresses.end, false);
}

}  // namespace

heap_table::heap_table(opencl::device& owner, std::span<const interval> objects) {
  std::vector<std::uint64_t> words = empty_table();
  words[first] = arena.first;
  words[bytes] = arena.bytes;
  words[own_pages] = arena.bytes != 0 ? number_of(arena.entries) : 1;
  add_region(words, {{null_bytes, std::uintptr_t{1} << 56}, null_bytes}, 0, objects);
  send(owner, words);
}

heap_table::heap_table(const placements& places, const interval_set& pages,
                       std::span<const placed_region> foreign, std::span<const interval> objects)
    : flagged_(pages.within(everywhere)) {
  std::vector<std::uint64_t> words = empty_table();
  const interval hull = pages.hull_within(everywhere);
  words[first] = hull.begin & -leaf_bytes;
  words[bytes] = hull.end - words[first];
  constexpr std::uint32_t empty_leaf = header_words / entry_words;
  std::vector<std::uint32_t> leaf_of(next_multiple(divide_up(words[bytes], leaf_bytes) + 1, 2),
                                     empty_leaf);
  for (const interval stretch : flagged_) {
    const placements::piece* holder = nullptr;
    for (std::uintptr_t page = stretch.begin; page < stretch.end; page += page_bytes) {
      if (holder == nullptr || page >= holder->pages.end)
        holder = places.find({page, page + page_bytes});
      std::uint32_t& leaf = leaf_of[(page - words[first]) / leaf_bytes];
      if (leaf == empty_leaf) {
        leaf = words.size() / entry_words;
        words.resize(words.size() + leaf_entries * entry_words);
      }
      page_entry entry = arena.entry_of(page);
      if (entry.size == 1) entry = arena.entry_of(entry.first);
      std::ranges::copy(
          std::array<std::uint64_t, entry_words>{
              entry.first, entry.size, holder->pooled - holder->pages.begin, flag_count_++},
          &words[(leaf + page % leaf_bytes / page_bytes) * entry_words]);
    }
  }
  words[leaves] = words.size();
  words.resize(words.size() + leaf_of.size() / 2);
  std::memcpy(&words[words[leaves]], leaf_of.data(), leaf_of.size() * sizeof leaf_of[0]);
  words[regions] = header_words;
  for (const placed_region& region : foreign) {
    add_region(words, region, flag_count_++, objects);
    flagged_.push_back(region.addresses);
  }
  send(places.owner(), words);
}

void heap_table::send(opencl::device& owner, std::vector<std::uint64_t>& words) {
  words[flags] = words.size();
  flags_offset_ = words.size() * sizeof words[0];
  words.resize(words.size() + divide_up(flag_count_, sizeof words[0]));
  memory_.emplace(opencl::memory::allocate(owner, words.size() * sizeof words[0]));
  opencl::write_bytes(*memory_, 0, words.data(), words.size() * sizeof words[0]);
}

interval_set heap_table::take_writes() {
  std::vector<std::uint8_t> set(flag_count_);
  opencl::read_bytes(*memory_, flags_offset_, set.data(), set.size());
  interval_set written;
  auto flag = set.begin() + 1;
  for (const interval stretch : flagged_) {
    if (!arena.holds(stretch.begin)) {
      if (*flag++ != 0) written.add(stretch);
      continue;
    }
    const auto start = flag;
    const auto end = start + static_cast<std::ptrdiff_t>(stretch.size() / page_bytes);
    while ((flag = std::find(flag, end, 1)) != end) {
      const std::size_t skipped = flag - start;
      flag = std::find(flag, end, 0);
      written.add(
          {stretch.begin + skipped * page_bytes, stretch.begin + (flag - start) * page_bytes});
    }
  }
  if (written.empty()) return written;
  std::ranges::fill(set, 0);
  opencl::write_bytes(*memory_, flags_offset_, set.data(), set.size());
  return written;
}

}  // namespace clk::detail::heap
