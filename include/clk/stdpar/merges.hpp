// The algorithms on two sorted ranges.
//
// Each index, or a GPU's group, takes a run of the merged order: a binary search finds where the
// run starts in both ranges, and from there it walks as the serial algorithm does. A set operation
// pairs off equal elements of the two ranges in their order, and then selects and merges.
#pragma once

#include <clk/stdpar/selections.hpp>

namespace clk::detail::stdpar {

/// The first index from `low` at which `holds` fails, or `high`.
std::size_t bisect(std::size_t low, std::size_t high, const auto& holds) {
  while (low < high) {
    const std::size_t middle = low + (high - low) / 2;
    if (holds(middle)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/// The same in time that grows only with the distance from `low`.
std::size_t gallop(std::size_t low, std::size_t high, const auto& holds) {
  std::size_t stride = 1;
  for (; stride <= high - low && holds(low + stride - 1); stride *= 2) low += stride;
  return stdpar::bisect(low, smaller(low + stride - 1, high), holds);
}

template <class Left, class Right, class Less>
struct sorted_pair {
  Left left;
  std::size_t left_size;
  Right right;
  std::size_t right_size;
  tests<Less> base;

  using value = std::remove_cvref_t<decltype(*left(0))>;
  /// Whether copies of both ranges' elements can stand in for them.
  static constexpr bool takes_copies =
      is_plain<value> && sizeof(value) <= 32 &&
      std::is_same_v<value, std::remove_cvref_t<decltype(*right(0))>>;

  [[nodiscard]] std::size_t size() const { return left_size + right_size; }
  [[nodiscard]] bool left_is_less(std::size_t i, std::size_t j) const {
    return base(*left(i), *right(j));
  }
  [[nodiscard]] bool right_is_less(std::size_t i, std::size_t j) const {
    return base(*right(j), *left(i));
  }

  /// Where to start looking for the partner of `i`, if a merge has come as far as `j`. Equal
  /// elements before `i` have taken theirs.
  [[nodiscard]] std::size_t first_free(std::size_t i, std::size_t j) const {
    if (i == 0 || !is_partner(i - 1, j)) return j;
    const std::size_t taken =
        stdpar::gallop(0, i, [&](std::size_t back) { return is_partner(i - 1 - back, j); });
    return stdpar::bisect(j, smaller(j + taken, right_size),
                          [&](std::size_t other) { return is_partner(i - 1, other); });
  }
  /// `j` must not be less than `i`.
  [[nodiscard]] bool is_partner(std::size_t i, std::size_t j) const {
    return j < right_size && !left_is_less(i, j);
  }
};

template <class Left, class Right, class Less>
sorted_pair<Left, Right, Less> pair_up(Left left, std::size_t left_size, Right right,
                                       std::size_t right_size, const tests<Less>& less) {
  return {left, left_size, right, right_size, less};
}

/// How many of the merged elements before a run come from the left.
template <class Pair>
struct splits_merge {
  Pair base;
  std::size_t length;

  std::size_t operator()(std::size_t run) const {
    const std::size_t done = smaller(run * length, base.size());
    return stdpar::bisect(done - smaller(done, base.right_size), smaller(done, base.left_size),
                          [&](std::size_t i) { return !base.right_is_less(i, done - 1 - i); });
  }
};

template <class Pair, class Splits>
struct merged_runs {
  Pair base;
  Splits splits;
  std::size_t length;

  /// The limits bite only if a range is not sorted.
  [[nodiscard]] run_pair<std::size_t> inputs_of(std::size_t run) const {
    const std::size_t first = run * length;
    const std::size_t count = smaller(length, base.size() - first);
    const std::size_t left = *splits(run);
    const std::size_t left_end = std::clamp(*splits(run + 1), left, left + count);
    return {left, left_end, first - left, first + count - left_end};
  }

  /// On a GPU a whole group takes the run, in the tile of the queries' merge sort. This gives how
  /// many of its entries are from the left.
  template <class Tile>
  unsigned load(Tile& shared, item<1> it) const {
    const auto [id, first, count] = Tile::place_of(it, base.size());
    const run_pair<std::size_t> inputs = inputs_of(it.group_id());
    const auto middle = static_cast<unsigned>(inputs.left_end - inputs.left);
    CLK_EACH_ROW
    for (unsigned row = 0; row < Tile::per_item; ++row) {
      const unsigned i = smaller(row * Tile::items + id, count - 1);
      shared.entries[row * Tile::items + id].key.set(
          i < middle ? *base.left(inputs.left + i) : *base.right(inputs.right + (i - middle)));
    }
    it.barrier();
    return middle;
  }

  [[nodiscard]] bool is_less(auto left, auto right) const {
    using value = typename Pair::value;
    return base.base(const_cast<value&>(left.key.get()), const_cast<value&>(right.key.get()));
  }
};

template <class Pair>
using tile_for = merge_tile<typename Pair::value, no_values>;

template <class Pair, class Splits, class Out>
struct merges_run {
  merged_runs<Pair, Splits> runs;
  Out out;

  void operator()(std::size_t run) const {
    const Pair& pair = runs.base;
    auto [i, left_end, j, right_end] = runs.inputs_of(run);
    while (i < left_end && j < right_end) {
      const bool from_right = pair.right_is_less(i, j);
      if constexpr (Pair::takes_copies) {
        // A choice between values needs no branch.
        const typename Pair::value left = *pair.left(i);
        const typename Pair::value right = *pair.right(j);
        *out(i + j) = from_right ? right : left;
      } else if (from_right) {
        *out(i + j) = *pair.right(j);
      } else {
        *out(i + j) = *pair.left(i);
      }
      i += from_right ? 0 : 1;
      j += from_right ? 1 : 0;
    }
    for (; i < left_end; ++i) *out(i + j) = *pair.left(i);
    for (; j < right_end; ++j) *out(i + j) = *pair.right(j);
  }
};

template <class Pair, class Splits, class Out>
struct merges_tile {
  using tile = tile_for<Pair>;

  merged_runs<Pair, Splits> runs;
  Out out;

  void operator()(item<1> it) const {
    CLK_LOCAL tile shared;
    const auto [id, first, count] = tile::place_of(it, runs.base.size());
    const unsigned middle = runs.load(shared, it);
    shared.merge({0, middle, middle, count}, id,
                 [&](auto left, auto right) { return runs.is_less(left, right); });
    CLK_EACH_ROW
    for (unsigned row = 0; row < tile::per_item; ++row) {
      const unsigned i = row * tile::items + id;
      if (i < count) *out(first + i) = shared.entries[i].key.get();
    }
  }
};

/// Walks `i` and `j` until either is at its end. The last `mark` of each `i` is the one that
/// counts.
template <class Index>
void pair_off(Index& i, Index left_end, Index& j, Index right_end, const auto& left_is_less,
              const auto& right_is_less, const auto& mark) {
  while (i < left_end && j < right_end) {
    const bool left_waits = right_is_less();
    const bool right_waits = left_is_less();
    mark(!right_waits);
    i += left_waits && !right_waits ? 0 : 1;
    j += right_waits ? 0 : 1;
  }
}

template <class Pair, class Splits, class Flags>
struct flags_run {
  merged_runs<Pair, Splits> runs;
  Flags flags;

  void operator()(std::size_t run) const {
    const Pair& pair = runs.base;
    auto [i, left_end, j, right_end] = runs.inputs_of(run);
    j = pair.first_free(i, j);
    stdpar::pair_off(
        i, left_end, j, pair.right_size, [&] { return pair.left_is_less(i, j); },
        [&] { return pair.right_is_less(i, j); }, [&](bool found) { *flags(i) = found; });
    for (; i < left_end; ++i) *flags(i) = false;
  }
};

template <class Pair, class Splits, class Flags>
struct flags_tile {
  using tile = tile_for<Pair>;

  merged_runs<Pair, Splits> runs;
  Flags flags;

  void operator()(item<1> it) const {
    CLK_LOCAL tile shared;
    CLK_LOCAL bool marks[tile::size];
    const auto [id, first, count] = tile::place_of(it, runs.base.size());
    const run_pair<std::size_t> inputs = runs.inputs_of(it.group_id());
    const unsigned middle = runs.load(shared, it);
    const auto is_less = [&](unsigned one, unsigned other) {
      return runs.is_less(shared.entries[one], shared.entries[other]);
    };
    const unsigned done = smaller(id * tile::per_item, count);
    unsigned i = run_pair<unsigned>{0, middle, middle, count}.left_after(done, is_less);
    shared.cuts[id] = static_cast<std::uint16_t>(i);
    it.barrier();

    const unsigned end = id + 1 < tile::items ? shared.cuts[id + 1] : middle;
    const std::size_t start = runs.base.first_free(inputs.left + i, inputs.right + (done - i));
    const unsigned start_in_tile =
        middle + static_cast<unsigned>(smaller(start - inputs.right, count - middle));
    unsigned j = start_in_tile;
    stdpar::pair_off(
        i, end, j, count, [&] { return is_less(i, j); }, [&] { return is_less(j, i); },
        [&](bool found) { marks[i] = found; });
    // The last elements' partners lie beyond the tile.
    for (std::size_t next = start + (j - start_in_tile); i < end; ++i) {
      marks[i] = runs.base.is_partner(inputs.left + i, next);
      next += marks[i] ? 1 : 0;
    }
    it.barrier();
    for (unsigned k = id; k < middle; k += tile::items) *flags(inputs.left + k) = marks[k];
  }
};

/// Runs `InTile` or `InRun` on each run. All splits are found first, since a run may move from the
/// elements that it takes.
template <template <class...> class InTile, template <class...> class InRun, class On, class Pair,
          class Out>
void walk_runs(On on, const Pair& pair, const Out& out) {
  const auto count = [&](std::size_t length) { return (pair.size() + length - 1) / length; };
  const auto split = [&](std::size_t length) {
    return on.template store<std::size_t>(count(length) + 1, splits_merge<Pair>{pair, length});
  };
  using splits = decltype(split(1));
  if constexpr (std::is_same_v<On, on_device> && Pair::takes_copies) {
    using tile = tile_for<Pair>;
    const auto in_tiles = [&] {
      clk::parallel_for(groups(count(tile::size) * tile::items, tile::items),
                        InTile<Pair, splits, Out>{{pair, split(tile::size), tile::size}, out});
    };
    if (try_tiles(in_tiles)) return;
  }
  const std::size_t length = on.run_length();
  on.each(count(length), InRun<Pair, splits, Out>{{pair, split(length), length}, out});
}

template <class Pair, class Out>
Out merge(auto on, const Pair& pair, Out out) {
  on.require(pair.size(), stdpar::from(out));
  stdpar::walk_runs<merges_tile, merges_run>(on, pair, stdpar::from(out));
  return stdpar::after(out, pair.size());
}

/// The step that tells, for each element on the left, whether it has a partner on the right.
template <class Pair>
auto partners(auto on, const Pair& pair) {
  const auto flags = on.template allocate<bool>(pair.left_size);
  stdpar::walk_runs<flags_tile, flags_run>(on, pair, flags);
  return stdpar::zip(std::identity{}, flags);
}

template <class Pair>
auto exchanged(const Pair& pair) {
  return stdpar::pair_up(pair.right, pair.right_size, pair.left, pair.left_size, pair.base);
}

/// The elements on the left that have no partner.
template <class Value, class Pair>
auto singles(auto on, const Pair& pair) {
  return stdpar::selected<Value>(on, pair.left_size, pair.left,
                                 stdpar::opposite(stdpar::partners(on, pair)));
}

/// Gives `composition(on, pair)`. `Held` has the types that it keeps in scratch memory, and `room`
/// is that of its output.
template <class Result, class... Held, class It, class Other, class Less, class Composition>
std::optional<Result> try_sorted(It first, It last, Other other, Other other_last, const Less& less,
                                 const Composition& composition, std::size_t room = SIZE_MAX) {
  const auto pair =
      stdpar::pair_up(stdpar::from(first), stdpar::length(first, last), stdpar::from(other),
                      stdpar::length(other, other_last), stdpar::holds(less));
  const auto probe =
      stdpar::probe_of<Result, Held...>(stdpar::zip(pair.base, pair.right, pair.left));
  return stdpar::try_run<Result, (is_plain<Held> && ...)>(
      pair.size(), probe, [&](auto on) { return composition(on, pair); }, room < pair.size());
}

}  // namespace clk::detail::stdpar

namespace std {

template <class Policy, class In, class Other, class Out, class Less>
__par::result<Policy, Out> merge(Policy&&, In first, In last, Other other, Other other_last,
                                 Out out, Less less) {
  if constexpr (__par::parallel<Policy, In, Other, Out>()) {
    const auto merge = [&](auto on, const auto& pair) { return __par::merge(on, pair, out); };
    if (const auto end = __par::try_sorted<Out>(first, last, other, other_last, less, merge,
                                                __par::room_in(__par::from(out))))
      return *end;
  }
  return std::merge(first, last, other, other_last, out, std::move(less));
}

template <class Policy, class It, class Less>
__par::result<Policy> inplace_merge(Policy&&, It first, It middle, It last, Less less) {
  if constexpr (__par::parallel<Policy, It>()) {
    using value = __par::value_of<It>;
    const auto merge = [&](auto on, const auto& pair) {
      const auto set_aside = [&](const auto& elements, size_t size) {
        return __par::moving(
            on.template store<value>(size, __par::values<value>(__par::moving(elements))));
      };
      return __par::merge(
          on,
          __par::pair_up(set_aside(pair.left, pair.left_size), pair.left_size,
                         set_aside(pair.right, pair.right_size), pair.right_size, pair.base),
          first);
    };
    if (__par::try_sorted<It, value>(first, middle, middle, last, less, merge)) return;
  }
  std::inplace_merge(first, middle, last, std::move(less));
}

template <class Policy, class In, class Other, class Less>
__par::result<Policy, bool> includes(Policy&&, In first, In last, Other other, Other other_last,
                                     Less less) {
  if constexpr (__par::parallel<Policy, In, Other>()) {
    const auto has_no_single = [](auto on, const auto& pair) {
      const auto is_single = __par::opposite(__par::partners(on, pair));
      return on.find(pair.left_size, is_single) == pair.left_size;
    };
    if (const auto all =
            __par::try_sorted<bool>(other, other_last, first, last, less, has_no_single))
      return *all;
  }
  return std::includes(first, last, other, other_last, std::move(less));
}

template <class Policy, class In, class Other, class Out, class Less>
__par::result<Policy, Out> set_intersection(Policy&&, In first, In last, Other other,
                                            Other other_last, Out out, Less less) {
  if constexpr (__par::parallel<Policy, In, Other, Out>()) {
    using value = __par::value_of<In>;
    const auto select = [&](auto on, const auto& pair) {
      return __par::select<value>(on, pair.left_size, pair.left, __par::partners(on, pair), out);
    };
    if (const auto end = __par::try_sorted<Out, value>(first, last, other, other_last, less, select,
                                                       __par::room_in(__par::from(out))))
      return *end;
  }
  return std::set_intersection(first, last, other, other_last, out, std::move(less));
}

template <class Policy, class In, class Other, class Out, class Less>
__par::result<Policy, Out> set_difference(Policy&&, In first, In last, Other other,
                                          Other other_last, Out out, Less less) {
  if constexpr (__par::parallel<Policy, In, Other, Out>()) {
    using value = __par::value_of<In>;
    const auto select = [&](auto on, const auto& pair) {
      return __par::select<value>(on, pair.left_size, pair.left,
                                  __par::opposite(__par::partners(on, pair)), out);
    };
    if (const auto end = __par::try_sorted<Out, value>(first, last, other, other_last, less, select,
                                                       __par::room_in(__par::from(out))))
      return *end;
  }
  return std::set_difference(first, last, other, other_last, out, std::move(less));
}

template <class Policy, class In, class Other, class Out, class Less>
__par::result<Policy, Out> set_union(Policy&&, In first, In last, Other other, Other other_last,
                                     Out out, Less less) {
  if constexpr (__par::parallel<Policy, In, Other, Out>()) {
    using value = __par::value_of<Other>;
    const auto unite = [&](auto on, const auto& pair) {
      const auto rest = __par::singles<value>(on, __par::exchanged(pair));
      return __par::merge(
          on,
          __par::pair_up(pair.left, pair.left_size, __par::moving(rest), rest.size(), pair.base),
          out);
    };
    if (const auto end = __par::try_sorted<Out, value>(first, last, other, other_last, less, unite,
                                                       __par::room_in(__par::from(out))))
      return *end;
  }
  return std::set_union(first, last, other, other_last, out, std::move(less));
}

template <class Policy, class In, class Other, class Out, class Less>
__par::result<Policy, Out> set_symmetric_difference(Policy&&, In first, In last, Other other,
                                                    Other other_last, Out out, Less less) {
  if constexpr (__par::parallel<Policy, In, Other, Out>()) {
    using left_value = __par::value_of<In>;
    using right_value = __par::value_of<Other>;
    const auto unite = [&](auto on, const auto& pair) {
      // Both sides are compared before either is moved from.
      const auto is_single = __par::opposite(__par::partners(on, pair));
      const auto right = __par::singles<right_value>(on, __par::exchanged(pair));
      const auto left = __par::selected<left_value>(on, pair.left_size, pair.left, is_single);
      return __par::merge(on,
                          __par::pair_up(__par::moving(left), left.size(), __par::moving(right),
                                         right.size(), pair.base),
                          out);
    };
    if (const auto end = __par::try_sorted<Out, left_value, right_value>(
            first, last, other, other_last, less, unite, __par::room_in(__par::from(out))))
      return *end;
  }
  return std::set_symmetric_difference(first, last, other, other_last, out, std::move(less));
}

template <class Policy, class In, class Other, class Out>
__par::result<Policy, Out> merge(Policy&& policy, In first, In last, Other other, Other other_last,
                                 Out out) {
  return std::merge(policy, first, last, other, other_last, out, less<>());
}

template <class Policy, class It>
__par::result<Policy> inplace_merge(Policy&& policy, It first, It middle, It last) {
  std::inplace_merge(policy, first, middle, last, less<>());
}

template <class Policy, class In, class Other>
__par::result<Policy, bool> includes(Policy&& policy, In first, In last, Other other,
                                     Other other_last) {
  return std::includes(policy, first, last, other, other_last, less<>());
}

template <class Policy, class In, class Other, class Out>
__par::result<Policy, Out> set_intersection(Policy&& policy, In first, In last, Other other,
                                            Other other_last, Out out) {
  return std::set_intersection(policy, first, last, other, other_last, out, less<>());
}

template <class Policy, class In, class Other, class Out>
__par::result<Policy, Out> set_difference(Policy&& policy, In first, In last, Other other,
                                          Other other_last, Out out) {
  return std::set_difference(policy, first, last, other, other_last, out, less<>());
}

template <class Policy, class In, class Other, class Out>
__par::result<Policy, Out> set_union(Policy&& policy, In first, In last, Other other,
                                     Other other_last, Out out) {
  return std::set_union(policy, first, last, other, other_last, out, less<>());
}

template <class Policy, class In, class Other, class Out>
__par::result<Policy, Out> set_symmetric_difference(Policy&& policy, In first, In last, Other other,
                                                    Other other_last, Out out) {
  return std::set_symmetric_difference(policy, first, last, other, other_last, out, less<>());
}

}  // namespace std
