#include "managed/placements.hpp"

#include <utility>

#include "managed/arena.hpp"
#include "support/arithmetic.hpp"

namespace clk::detail::heap {
namespace {

constexpr int segment_shift = 60;
constexpr std::size_t smallest_segment = 4 << 20;
/// At the start of the first segment, for the accesses of items that have failed.
constexpr std::size_t scratch_bytes = 64 << 10;

}  // namespace

const placements::piece* placements::find(interval pages) const {
  const auto found = by_end_.upper_bound(pages.begin);
  return found != by_end_.end() && contains(found->second.pages, pages) ? &found->second : nullptr;
}

std::vector<const placements::piece*> placements::overlapping(interval pages) const {
  std::vector<const piece*> found;
  for (auto each = by_end_.upper_bound(pages.begin);
       each != by_end_.end() && each->second.pages.overlaps(pages); ++each)
    found.push_back(&each->second);
  return found;
}

place placements::place_of(const piece& holder, std::uintptr_t address) const {
  const std::size_t offset = address - holder.pages.begin;
  return holder.own ? place{&*holder.own, offset} : place_of(holder.pooled + offset);
}

place placements::place_of(pool_place pooled) const {
  return {segment(pooled >> segment_shift), pooled % (pool_place{1} << segment_shift)};
}

const opencl::memory* placements::segment(std::size_t number) const {
  return number < segments_.size() ? &segments_[number].memory : nullptr;
}

const placements::piece& placements::add_own(interval pages) {
  const auto added =
      by_end_.emplace(pages.end, piece{pages, opencl::memory::allocate(owner_, pages.size())});
  own_bytes_ += pages.size();
  return added.first->second;
}

void placements::add_pooled(interval pages, pool_place at) {
  by_end_.emplace(pages.end, piece{pages, std::nullopt, at});
}

std::optional<pool_place> placements::take(std::size_t bytes, std::size_t to_come) {
  bytes = next_multiple(bytes, page_bytes);
  auto fitting = std::ranges::find_if(
      segments_, [&](const pool_segment& each) { return each.bytes - each.taken >= bytes; });
  if (fitting == segments_.end()) {
    const std::size_t skipped = segments_.empty() ? scratch_bytes : 0;
    const std::size_t left =
        owner_.memory_size - std::min<std::size_t>(owner_.memory_size, bytes_in_use());
    // Each segment at least doubles the pool, but spare room never takes most of what is left.
    const std::size_t wanted =
        std::max({skipped + bytes + to_come, smallest_segment, std::min(pool_bytes_, left / 4)});
    const std::size_t size =
        std::min<std::size_t>({wanted, owner_.max_buffer_size, left}) / page_bytes * page_bytes;
    if (segments_.size() == heap_segments || size < skipped + bytes) return std::nullopt;
    segments_.reserve(heap_segments);
    segments_.push_back({opencl::memory::allocate(owner_, size), size, skipped});
    pool_bytes_ += size;
    fitting = segments_.end() - 1;
  }
  const pool_place number = fitting - segments_.begin();
  return (number << segment_shift) + std::exchange(fitting->taken, fitting->taken + bytes);
}

void placements::remove(const piece& old) {
  if (old.own) own_bytes_ -= old.pages.size();
  by_end_.erase(std::uintptr_t{old.pages.end});
}

}  // namespace clk::detail::heap
