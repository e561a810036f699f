// Scans and broadcasts across a work-group of any size, for any plain type.
//
// With warps or sub-groups, each one scans in registers and only their totals pass through local
// memory. Without, the group takes turns through a fixed number of slots: a few items each scan a
// row of them, then one scans the rows. That does as little work as a serial loop, which suits CPU
// drivers, and keeps local memory small whatever the group's size. Operands always stay in order.
#pragma once

#include <clk/detail/slot.hpp>
#include <clk/groups/work_item.hpp>

namespace clk::detail {

struct group_member {
  unsigned id;               // linear
  unsigned count;            // of items in the group
  unsigned joining = count;  // items from this id on take part without a value
};

template <class T>
struct scanned {
  slot<T> before;  // the values of all earlier items, joined; empty for item 0
  slot<T> total;
};

/// The side of the square of slots that a scan of `T` uses: at most 4 KiB, or one `T`.
template <class T>
inline constexpr unsigned scan_side = sizeof(T) <= 16     ? 16
                                      : sizeof(T) <= 64   ? 8
                                      : sizeof(T) <= 256  ? 4
                                      : sizeof(T) <= 1024 ? 2
                                                          : 1;

template <class T, class Op>
void scan_in_place(slot<T>* values, unsigned count, const Op& op) {
  for (unsigned i = 1; i < count; ++i) values[i].set(op(values[i - 1].get(), values[i].get()));
}

template <class T, class Op>
scanned<T> scan_through_local_memory(group_member self, const slot<T>& value, const Op& op) {
  constexpr unsigned side = scan_side<T>;
  CLK_LOCAL slot<T> values[side * side];
  CLK_LOCAL slot<T> rows[side];

  scanned<T> result{};
  // No test may come before the first turn: PoCL's build time doubles with each barrier that a
  // path could skip.
  unsigned first = 0;
  do {
    const unsigned left = self.joining > first ? self.joining - first : 0;
    const unsigned used = left < side * side ? left : side * side;
    const unsigned used_rows = (used + side - 1) / side;
    const unsigned place = self.id - first;  // wraps around for the items of earlier turns

    if (place < used) values[place] = value;
    local_barrier();
    if (self.id < used_rows) {
      const unsigned start = self.id * side;
      const unsigned length = used - start < side ? used - start : side;
      scan_in_place(values + start, length, op);
      rows[self.id] = values[start + length - 1];
    }
    local_barrier();
    if (self.id == 0) scan_in_place(rows, used_rows, op);
    local_barrier();

    if (place == 0) {
      result.before = result.total;
    } else if (place < used) {
      const unsigned row = (place - 1) / side;
      result.before = values[place - 1];
      if (row > 0) result.before.set(op(rows[row - 1].get(), result.before.get()));
      if (first > 0) result.before.set(op(result.total.get(), result.before.get()));
    }
    if (used > 0) {
      slot<T> total = rows[used_rows - 1];
      if (first > 0) total.set(op(result.total.get(), total.get()));
      result.total = total;
    }
    local_barrier();
    first += side * side;
  } while (first < self.count);
  return result;
}

#ifdef __CLKC__
template <class T>
slot<T> shuffle_up(unsigned lanes, const slot<T>& value, unsigned distance) {
  as_words<T> moved{};
  moved.whole = value;
  for (unsigned i = 0; i < moved.count; ++i)
    moved.words[i] = cl::clk_warp_shuffle_up(lanes, moved.words[i], distance);
  return moved.whole;
}

template <class T, class Op>
scanned<T> scan_through_warps(group_member self, const slot<T>& value, const Op& op) {
  CLK_LOCAL slot<T> warp_totals[32];

  const unsigned width = cl::clk_shuffle_width();
  const unsigned warp = self.id / width;
  const unsigned lane = self.id % width;
  const unsigned remaining = self.count - warp * width;
  const unsigned lanes = remaining < width ? remaining : width;
  const bool joins = self.id < self.joining;

  slot<T> running = value;
  for (unsigned distance = 1; distance < width; distance *= 2) {
    const slot<T> below = shuffle_up(lanes, running, distance);
    if (joins && lane >= distance) running.set(op(below.get(), running.get()));
  }
  if (joins && (lane == width - 1 || self.id == self.joining - 1)) warp_totals[warp] = running;
  slot<T> before = shuffle_up(lanes, running, 1);
  local_barrier();

  slot<T> total = warp_totals[0];
  slot<T> earlier_warps = total;
  for (unsigned other = 1; other * width < self.count; ++other) {
    if (other == warp) earlier_warps = total;
    if (other * width < self.joining) total.set(op(total.get(), warp_totals[other].get()));
  }
  if (lane == 0) {
    before = earlier_warps;
  } else if (joins && warp > 0) {
    before.set(op(earlier_warps.get(), before.get()));
  }
  local_barrier();
  return {before, total};
}
#endif

/// Every item of the group must call it. `op` gives a `T`.
template <class T, class Op>
scanned<T> group_scan_slots(group_member self, const slot<T>& value, const Op& op) {
#ifdef __CLKC__
  if constexpr (sizeof(T) <= 128) {
    if (cl::clk_shuffle_width() != 0) return scan_through_warps(self, value, op);
  }
#endif
  return scan_through_local_memory(self, value, op);
}

template <class T, class Op>
scanned<T> group_scan(group_member self, const T& value, const Op& op) {
  slot<T> own;
  own.set(value);
  return detail::group_scan_slots(self, own, op);
}

template <class T>
T group_broadcast(bool is_source, const T& value) {
  CLK_LOCAL slot<T> shared;
  if (is_source) shared.set(value);
  local_barrier();
  const slot<T> result = shared;
  local_barrier();
  return result.get();
}

}  // namespace clk::detail
