// Merging two sorted runs, or any stretch of their output.
//
// `less(i, j)` compares two inputs, and `emit(output, input)` takes a result. Indexes stay in range
// even if `less` is no ordering, as `<` is none once a key is NaN.
#pragma once

#include <clk/query/partition.hpp>

namespace clk::detail {

/// The inputs [left, left_end) and [right, right_end).
template <class Index>
struct run_pair {
  Index left;
  Index left_end;
  Index right;
  Index right_end;

  /// The runs of `width` that hold `position` among `size` elements.
  static run_pair around(Index position, Index width, Index size) {
    const Index start = position - position % (2 * width);
    const Index middle = smaller(start + width, size);
    return {start, middle, middle, smaller(middle + width, size)};
  }

  /// Where the left run stands after `done` outputs, by a binary search ("merge path").
  template <class Less>
  [[nodiscard]] Index left_after(Index done, const Less& less) const {
    Index low = left + done - smaller(done, right_end - right);
    for (Index high = smaller(left + done, left_end); low < high;) {
      const Index probe = low + (high - low) / 2;
      if (less(right + (done - (probe - left)) - 1, probe)) {
        high = probe;
      } else {
        low = probe + 1;
      }
    }
    return low;
  }

  /// What remains after `done` outputs, if the left run then stands at `next_left`.
  [[nodiscard]] run_pair rest(Index done, Index next_left) const {
    return {next_left, left_end, right + (done - (next_left - left)), right_end};
  }
};

/// Produces outputs [output, stop) from the start of the runs.
template <class Index, class Less, class Emit>
void merge_from_start(run_pair<Index> runs, Index output, Index stop, const Less& less,
                      const Emit& emit) {
  Index left = runs.left;
  Index right = runs.right;
  for (; output < stop && left < runs.left_end && right < runs.right_end; ++output) {
    const bool from_right = less(right, left);
    emit(output, from_right ? right : left);
    right += from_right ? 1 : 0;
    left += from_right ? 0 : 1;
  }
  for (Index rest = left < runs.left_end ? left : right; output < stop; ++output) {
    emit(output, rest++);
  }
}

/// Merges two whole runs from both ends at once. Neither end can use up a run before they meet, so
/// there is nothing to check, and a CPU overlaps the two chains of comparisons. False if the ends
/// did not meet, so that some inputs were taken twice.
template <class Index, class Less, class Emit>
bool merge_from_both_ends(Index start, Index width, const Less& less, const Emit& emit) {
  const Index back = start + 2 * width - 1;
  Index left = start;
  Index right = start + width;
  Index last_left = right - 1;
  Index last_right = back;
  for (Index step = 0; step < width; ++step) {
    const bool from_right = less(right, left);
    const bool last_from_left = less(last_right, last_left);
    emit(start + step, from_right ? right : left);
    emit(back - step, last_from_left ? last_left : last_right);
    right += from_right ? 1 : 0;
    left += from_right ? 0 : 1;
    last_left -= last_from_left ? 1 : 0;
    last_right -= last_from_left ? 0 : 1;
  }
  return left == last_left + 1;
}

/// Merges each pair of runs of `width` in [first, last), and takes every input once.
template <class Index, class Less, class Emit>
void merge_whole_runs(Index first, Index last, Index width, const Less& less, const Emit& emit) {
  for (Index start = first; start < last; start += 2 * width) {
    if (last - start >= 2 * width && detail::merge_from_both_ends(start, width, less, emit))
      continue;
    const auto runs = run_pair<Index>::around(start, width, last);
    detail::merge_from_start(runs, start, runs.right_end, less, emit);
  }
}

}  // namespace clk::detail
