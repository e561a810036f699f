#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace clk::detail {

struct interval {
  std::size_t begin = 0;
  std::size_t end = 0;

  bool operator==(const interval&) const = default;

  [[nodiscard]] std::size_t size() const { return end - begin; }
  [[nodiscard]] bool empty() const { return begin >= end; }
  [[nodiscard]] bool overlaps(interval other) const {
    return std::max(begin, other.begin) < std::min(end, other.end);
  }
};

/// A set of bytes. Adding what is there and removing what is not, as warm launches do, allocate
/// nothing.
class interval_set {
 public:
  [[nodiscard]] bool empty() const { return parts_.empty(); }

  [[nodiscard]] std::size_t part_count() const { return parts_.size(); }

  [[nodiscard]] bool contains(interval range) const {
    const auto part = std::ranges::upper_bound(parts_, range.begin, {}, &interval::end);
    return range.empty() ||
           (part != parts_.end() && part->begin <= range.begin && range.end <= part->end);
  }

  [[nodiscard]] bool overlaps(interval range) const {
    const auto part = std::ranges::upper_bound(parts_, range.begin, {}, &interval::end);
    return part != parts_.end() && part->overlaps(range);
  }

  /// From the first to the last byte of `range` that is in the set.
  [[nodiscard]] interval hull_within(interval range) const {
    const auto first = std::ranges::upper_bound(parts_, range.begin, {}, &interval::end);
    if (first == parts_.end() || !first->overlaps(range)) return {};
    const auto last = std::ranges::lower_bound(parts_, range.end, {}, &interval::begin) - 1;
    return {std::max(first->begin, range.begin), std::min(last->end, range.end)};
  }

  /// The run of bytes that holds `position`; empty if that is not in the set.
  [[nodiscard]] interval part_at(std::size_t position) const {
    const auto part = std::ranges::upper_bound(parts_, position, {}, &interval::end);
    return part != parts_.end() && part->begin <= position ? *part : interval{};
  }

  void add(interval range) {
    if (contains(range)) return;
    const auto first = std::ranges::lower_bound(parts_, range.begin, {}, &interval::end);
    auto last = first;
    for (; last != parts_.end() && last->begin <= range.end; ++last) {
      range = {std::min(range.begin, last->begin), std::max(range.end, last->end)};
    }
    parts_.insert(parts_.erase(first, last), range);
  }

  void remove(interval range) {
    const auto first = std::ranges::upper_bound(parts_, range.begin, {}, &interval::end);
    auto last = first;
    while (last != parts_.end() && last->overlaps(range)) ++last;
    if (first == last) return;
    const interval before{first->begin, range.begin};
    const interval after{range.end, (last - 1)->end};
    auto position = parts_.erase(first, last);
    if (!after.empty()) position = parts_.insert(position, after);
    if (!before.empty()) parts_.insert(position, before);
  }

  /// The pieces of `range` that are in the set.
  [[nodiscard]] std::vector<interval> within(interval range) const {
    std::vector<interval> result;
    auto part = std::ranges::upper_bound(parts_, range.begin, {}, &interval::end);
    for (; part != parts_.end() && part->overlaps(range); ++part) {
      result.push_back({std::max(part->begin, range.begin), std::min(part->end, range.end)});
    }
    return result;
  }

  /// The pieces of `range` that are not.
  [[nodiscard]] std::vector<interval> gaps(interval range) const {
    std::vector<interval> result;
    for (const interval part : within(range)) {
      if (range.begin < part.begin) result.push_back({range.begin, part.begin});
      range.begin = part.end;
    }
    if (!range.empty()) result.push_back(range);
    return result;
  }

 private:
  std::vector<interval> parts_;  // in order, and never touching
};

}  // namespace clk::detail
