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

/// Merges both runs to the outputs from `output` on, and takes every input once.
///
/// It works from both ends at once, so that a CPU overlaps two chains of comparisons. Neither end
/// can use up a run in as many steps as the shorter has elements, so those need no checks.
template <class Index, class Less, class Emit>
void merge_runs(const run_pair<Index>& runs, Index output, const Less& less, const Emit& emit) {
  auto [left, left_end, right, right_end] = runs;
  const Index stop = output + (left_end - left) + (right_end - right);
  Index front = output;
  Index back = stop;
  while (left < left_end && right < right_end) {
    for (const Index last = front + smaller(left_end - left, right_end - right); front < last;) {
      const bool from_right = less(right, left);
      const bool last_from_left = less(right_end - 1, left_end - 1);
      // LLVM would make a choice between two of these a branch, which is mispredicted.
      const Index ends[] = {left, right, right_end, left_end};
      emit(front++, ends[from_right ? 1 : 0]);
      emit(--back, ends[last_from_left ? 3 : 2] - 1);
      right += from_right ? 1 : 0;
      left += from_right ? 0 : 1;
      left_end -= last_from_left ? 1 : 0;
      right_end -= last_from_left ? 0 : 1;
    }
  }
  if (left > left_end || right > right_end) {
    // The ends crossed, which shows that `less` is no ordering. The inputs keep their order.
    left = runs.left, left_end = runs.left_end, right = runs.right, right_end = runs.right_end;
    front = output;
  }
  while (left < left_end) emit(front++, left++);
  while (right < right_end) emit(front++, right++);
}

}  // namespace clk::detail
