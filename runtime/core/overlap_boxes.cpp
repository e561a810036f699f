#include "core/overlap_boxes.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace clk::detail::footprint {
namespace {

using wide = __int128;

/// A stride that is not negative, times any number from `low` to `high`.
struct multiple {
  std::uint64_t stride = 0;
  wide low = 0;
  wide high = 0;
};

multiple multiple_of(wide stride, wide low, wide high) {
  return stride < 0 ? multiple{static_cast<std::uint64_t>(-stride), -high, -low}
                    : multiple{static_cast<std::uint64_t>(stride), low, high};
}

/// Whether the multiples and a number from `low` to `high` may add up to zero. Whatever the long
/// strides add is a multiple of their greatest common divisor, which the short ones must make up.
bool may_cancel(std::array<multiple, std::size_t{2} * axes> parts, wide low, wide high) {
  for (multiple& part : parts) {
    if (part.low > part.high) return false;
    low += part.stride * part.low;
    high += part.stride * part.high;
  }
  if (low > 0 || high < 0) return false;
  std::ranges::sort(parts, std::greater{}, &multiple::stride);
  std::uint64_t divisor = 0;
  for (const multiple& part : parts) {
    if (part.stride == 0 || part.low == part.high) continue;
    low -= part.stride * part.low;
    high -= part.stride * part.high;
    divisor = std::gcd(divisor, part.stride);
    if ((high % divisor + divisor) % divisor > high - low) return false;
  }
  return true;
}

/// `low` and `high` bound what is added to the difference of the two offsets.
bool may_meet_in_two_items(const touch_estimate& a, const touch_estimate& b, wide low, wide high) {
  low += a.offset.low - b.offset.high;
  high += a.offset.high - b.offset.low;
  std::array<multiple, std::size_t{2} * axes> parts;
  const auto is_shared = [&](int d) { return a.offset.strides[d] == b.offset.strides[d]; };
  for (int d = 0; d < axes; ++d) {
    const wide a_last = a.over[d].count - 1;
    const wide b_last = b.over[d].count - 1;
    parts[d] = multiple_of(a.offset.strides[d], is_shared(d) ? -b_last : 0, a_last);
    if (!is_shared(d)) parts[axes + d] = multiple_of(b.offset.strides[d], -b_last, 0);
  }
  if (!may_cancel(parts, low, high)) return false;
  // The items must differ along some axis.
  for (int d = 0; d < item_axes; ++d) {
    const progression& own = a.over[d];
    const progression& other = b.over[d];
    if (own.count == 1 && other.count == 1 && own.first == other.first) continue;
    if (!is_shared(d) || own.step != other.step || (other.first - own.first) % own.step != 0)
      return true;
    const wide equal = (other.first - own.first) / own.step;
    const wide least = 1 - other.count;
    const wide greatest = own.count - 1;
    for (const auto& [from, to] : {std::pair(least, std::min(equal - 1, greatest)),
                                   std::pair(std::max(equal + 1, least), greatest)}) {
      auto apart = parts;
      apart[d] = multiple_of(a.offset.strides[d], from, to);
      if (may_cancel(apart, low, high)) return true;
    }
  }
  return false;
}

/// Which of the two to split, and how. Nothing if both are single points.
std::optional<std::pair<int, split>> next_split(const std::array<touch_estimate, 2>& pair) {
  for (const int side : {0, 1}) {
    const std::optional<split>& cure = pair[side].cure;
    if (cure && pair[side].over[cure->axis].count > 1) return std::pair(side, *cure);
  }
  const auto width = [&](int side) {
    const auto [least, greatest] = pair[side].offset.range(pair[side].over);
    return greatest - least;
  };
  const int wider = width(1) > width(0) ? 1 : 0;
  if (const auto how = pair[wider].offset.widest(pair[wider].over)) return std::pair(wider, *how);
  for (const int side : {0, 1}) {
    for (int d = 0; d < axes; ++d) {
      if (pair[side].over[d].count > 1)
        return std::pair(side, split{d, pair[side].over[d].count / 2});
    }
  }
  return std::nullopt;
}

point corner_of(const box& points) {
  point corner{};
  std::ranges::transform(points, corner.begin(), &progression::first);
  return corner;
}

}  // namespace

bool box_search::decide(const touch& first, const touch& second, const confirm& races) {
  const std::array accesses{&first, &second};
  const auto estimate_of = [&](int side, const box& over) {
    const touch& access = *accesses[side];
    touch_estimate made = estimate_touch(terms, values, access, over);
    const auto [least, greatest] = made.offset.range(made.over);
    made.is_possible &= greatest >= 0 && least + access.bytes <= places[access.argument].bytes;
    return made;
  };
  // Along an axis that does not matter, two groups are enough for one to differ from any other.
  const auto whole = [&](int side) {
    box over = launch;
    const std::array matters = estimate_of(side, launch).matters;
    for (int d = 0; d < axes; ++d) {
      if (!matters[d]) over[d].count = d < item_axes ? std::min(over[d].count, together[d] + 1) : 1;
    }
    return estimate_of(side, over);
  };
  const auto is_one_group = [&](const box& a, const box& b) {
    for (int d = 0; d < item_axes; ++d) {
      const auto last = [&](const box& each) {
        return each[d].first + (each[d].count - 1) * each[d].step;
      };
      if (std::min(a[d].first, b[d].first) / together[d] !=
          std::max(last(a), last(b)) / together[d])
        return false;
    }
    return true;
  };

  const wide apart = wide{places[first.argument].first} - places[second.argument].first;
  std::vector<std::array<touch_estimate, 2>> pending = {{whole(0), whole(1)}};
  while (!pending.empty()) {
    if (--budget < 0) return false;
    const std::array pair = pending.back();
    pending.pop_back();
    const auto& [a, b] = pair;
    if (!a.is_possible || !b.is_possible || is_one_group(a.over, b.over) ||
        !may_meet_in_two_items(a, b, apart - second.bytes + 1, apart + first.bytes - 1))
      continue;
    const auto how = next_split(pair);
    if (!how && races(corner_of(a.over), corner_of(b.over))) return true;
    if (!how) continue;
    const std::vector<box> parts = parts_of(pair[how->first].over, how->second);
    for (const box& part : parts | std::views::reverse)
      pending.emplace_back(pair)[how->first] = estimate_of(how->first, part);
  }
  return true;
}

}  // namespace clk::detail::footprint
