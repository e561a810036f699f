// Merges runs of keys in local memory. Each item finds where its stretch of the output starts, and
// merges from there in registers.
#pragma once

#include <clk/atomic.hpp>
#include <clk/detail/slot.hpp>
#include <clk/groups.hpp>
#include <clk/query/merge_runs.hpp>
#include <clk/query/partition.hpp>
#include <clk/query/sort_arrays.hpp>
#include <cstddef>
#include <cstdint>

namespace clk::detail {

/// What is merged: a key unless that is large, and its place among the tile's inputs if anything
/// else has to be fetched from there.
template <class Key, bool HasKey, bool HasOrigin>
struct merge_entry {
  slot<Key> key;
  std::uint16_t origin;
};
template <class Key>
struct merge_entry<Key, true, false> {
  slot<Key> key;
};
template <class Key>
struct merge_entry<Key, false, true> {
  std::uint16_t origin;
};

/// It lives in local memory, and the whole group must call its member functions. `input(i)` gives
/// the index in `from` of the tile's input `i`.
template <class Key, class Value>
struct merge_tile {
  using arrays = sort_arrays<Key, Value>;
  static constexpr bool has_key = sizeof(Key) <= 32;
  static constexpr bool has_origin = arrays::has_values || !has_key;
  static constexpr bool works_in_place = !has_origin;
  using entry = merge_entry<Key, has_key, has_origin>;

  static constexpr unsigned items = 256;
  static constexpr unsigned per_item = odd_run(sizeof(entry), sizeof(entry) <= 8 ? 88 : 112, 15);
  static constexpr unsigned size = items * per_item;

  entry entries[size + 1];
  std::uint16_t cuts[items];  // where each item began in its left run
  std::uint32_t is_spoilt;    // two items have taken the same input

  /// An item's number, and its group's share of the output.
  struct place {
    unsigned id;
    std::size_t first;
    unsigned count;
  };

  static place place_of(item<1> it, std::size_t total) {
    const std::size_t first = it.group_id() * size;
    return {static_cast<unsigned>(it.local_id()), first,
            static_cast<unsigned>(smaller(total - first, size))};
  }

  /// Compares two entries.
  template <class Less, class Input>
  struct entry_order {
    const arrays& from;
    const Less& less;
    unsigned count;
    const Input& input;

    bool operator()(const entry& a, const entry& b) const {
      if constexpr (has_key) {
        return static_cast<bool>(less(a.key.get(), b.key.get()));
      } else {
        const Key* const keys = from.keys.data();
        return static_cast<bool>(
            less(keys[input(origin_of(a, count))], keys[input(origin_of(b, count))]));
      }
    }
  };

  template <class Less, class Input>
  static entry_order<Less, Input> ordering(const arrays& from, const Less& less, unsigned count,
                                           const Input& input) {
    return {from, less, count, input};
  }

  template <class Input>
  void load(const arrays& from, unsigned count, unsigned id, const Input& input) {
    entry loaded[per_item];
    CLK_EACH_ROW
    for (unsigned row = 0; row < per_item; ++row) {
      const unsigned i = smaller(row * items + id, count - 1);
      if constexpr (has_key) loaded[row].key.set(from.keys.data()[input(i)]);
      if constexpr (has_origin) loaded[row].origin = static_cast<std::uint16_t>(i);
    }
    CLK_EACH_ROW
    for (unsigned row = 0; row < per_item; ++row) entries[row * items + id] = loaded[row];
    if (id == 0) is_spoilt = 0;
    local_barrier();
  }

  /// By odd-even transposition, which is stable.
  template <class Less>
  void sort_own_run(unsigned count, unsigned id, const Less& less) {
    const unsigned start = id * per_item;
    entry run[per_item];
    CLK_EACH_ROW
    for (unsigned k = 0; k < per_item; ++k) run[k] = entries[start + k];
    const auto order = [&](unsigned k) {
      const entry left = run[k - 1];
      const entry right = run[k];
      const bool swaps = start + k < count && less(right, left);
      run[k - 1] = swaps ? right : left;
      run[k] = swaps ? left : right;
    };
    CLK_ROLLED
    for (unsigned round = 0; round < (per_item + 1) / 2; ++round) {
      CLK_EACH_ROW
      for (unsigned pair = 0; pair < per_item / 2; ++pair) order(2 * pair + 1);
      CLK_EACH_ROW
      for (unsigned pair = 0; pair < per_item / 2; ++pair) order(2 * pair + 2);
    }
    put_run(run, id);
  }

  /// `runs` are adjacent, and hold this item's stretch or as much of it as there is.
  template <class Less>
  void merge(run_pair<unsigned> runs, unsigned id, const Less& less) {
    const unsigned start = id * per_item;
    const unsigned done = smaller(start, runs.right_end) - runs.left;
    run_pair<unsigned> rest = runs.rest(done, runs.left_after(done, [&](unsigned i, unsigned j) {
      return less(entries[i], entries[j]);
    }));
    cuts[id] = static_cast<std::uint16_t>(rest.left);

    entry left = entries[rest.left];
    entry right = entries[rest.right];
    entry run[per_item];
    CLK_EACH_ROW
    for (unsigned k = 0; k < per_item; ++k) {
      const bool from_right =
          rest.right < rest.right_end && (rest.left >= rest.left_end || less(right, left));
      run[k] = from_right ? right : left;
      rest.right += from_right ? 1 : 0;
      rest.left += from_right ? 0 : 1;
      const entry next = entries[from_right ? rest.right : rest.left];
      right = from_right ? next : right;
      left = from_right ? left : next;
    }
    local_barrier();
    if (start + per_item < runs.right_end && rest.left != cuts[id + 1])
      atomic_ref(is_spoilt).store(1);
    put_run(run, id);
  }

  /// Stores the entries from `first` on; or if they are spoilt, the inputs as they were.
  template <class Input>
  void store(const arrays& to, std::size_t first, const arrays& from, unsigned count, unsigned id,
             const Input& input) const {
    if (is_spoilt != 0) {
      for (unsigned i = id; i < count; i += items) to.set(first + i, from, input(i));
      return;
    }
    CLK_EACH_ROW
    for (unsigned row = 0; row < per_item; ++row) {
      const unsigned i = row * items + id;
      if (i >= count) continue;
      if constexpr (has_key) {
        to.keys.data()[first + i] = entries[i].key.get();
        if constexpr (has_origin)
          to.set_value(first + i, from, input(origin_of(entries[i], count)));
      } else {
        to.set(first + i, from, input(origin_of(entries[i], count)));
      }
    }
  }

 private:
  /// An item whose comparison has faulted may leave anything in an entry.
  static unsigned origin_of(const entry& each, unsigned count) {
    return smaller<unsigned>(each.origin, count - 1);
  }

  void put_run(const entry (&run)[per_item], unsigned id) {
    CLK_EACH_ROW
    for (unsigned k = 0; k < per_item; ++k) entries[id * per_item + k] = run[k];
    local_barrier();
  }
};

}  // namespace clk::detail
