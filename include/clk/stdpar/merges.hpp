// The algorithms on two sorted ranges.
//
// Each index takes a run of neighbours: a binary search finds where the run starts in the other
// range, and from there it walks as the serial algorithm does. A set operation pairs off equal
// elements of the two ranges in their order, and then selects and merges.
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

  [[nodiscard]] std::size_t size() const { return left_size + right_size; }
  [[nodiscard]] bool left_is_less(std::size_t i, std::size_t j) const {
    return base(*left(i), *right(j));
  }
  [[nodiscard]] bool right_is_less(std::size_t i, std::size_t j) const {
    return base(*right(j), *left(i));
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

/// The inputs of a run of merged elements. The limits bite only if a range is not sorted.
inline run_pair<std::size_t> inputs_of(std::size_t first, std::size_t last,
                                       const std::size_t* splits) {
  const std::size_t left_end = std::clamp(splits[1], splits[0], splits[0] + (last - first));
  return {splits[0], left_end, first - splits[0], last - left_end};
}

template <class Pair, class Splits, class Out>
struct merges_run {
  Pair base;
  Splits splits;
  Out out;
  std::size_t length;

  void operator()(std::size_t run) const {
    const std::size_t first = run * length;
    const std::size_t last = smaller(first + length, base.size());
    auto [i, left_end, j, right_end] = stdpar::inputs_of(first, last, splits(run));
    for (std::size_t k = first; k < last; ++k) {
      if (i == left_end || (j < right_end && base.right_is_less(i, j))) {
        *out(k) = *base.right(j++);
      } else {
        *out(k) = *base.left(i++);
      }
    }
  }
};

/// On a GPU a whole group takes the run, in the tile of the queries' merge sort.
template <class Value, class Pair, class Out>
struct merges_tile {
  using tile = merge_tile<Value, no_values>;

  Pair base;
  device_scratch<std::size_t> splits;
  Out out;

  void operator()(item<1> it) const {
    CLK_LOCAL tile shared;
    const auto id = static_cast<unsigned>(it.local_id());
    const std::size_t first = it.group_id() * tile::size;
    const auto count = static_cast<unsigned>(smaller(base.size() - first, tile::size));
    const auto inputs = stdpar::inputs_of(first, first + count, splits(it.group_id()));
    const auto middle = static_cast<unsigned>(inputs.left_end - inputs.left);
    CLK_EACH_ROW
    for (unsigned row = 0; row < tile::per_item; ++row) {
      const unsigned i = smaller(row * tile::items + id, count - 1);
      shared.entries[row * tile::items + id].key.set(
          i < middle ? *base.left(inputs.left + i) : *base.right(inputs.right + (i - middle)));
    }
    it.barrier();
    shared.merge({0, middle, middle, count}, id, [&](auto left, auto right) {
      return base.base(const_cast<Value&>(left.key.get()), const_cast<Value&>(right.key.get()));
    });
    CLK_EACH_ROW
    for (unsigned row = 0; row < tile::per_item; ++row) {
      const unsigned i = row * tile::items + id;
      if (i < count) *out(first + i) = shared.entries[i].key.get();
    }
  }
};

inline std::size_t run_count(std::size_t size, std::size_t length) {
  return (size + length - 1) / length;
}

/// All splits are found first, since a run may move from the elements that it takes.
template <class On, class Pair, class Out>
Out merge(On on, const Pair& pair, Out out) {
  using value = std::remove_cvref_t<decltype(*pair.left(0))>;
  using target = decltype(stdpar::from(out));
  const auto split = [&](std::size_t length) {
    return on.template store<std::size_t>(run_count(pair.size(), length) + 1,
                                          splits_merge<Pair>{pair, length});
  };
  if constexpr (std::is_same_v<On, on_device> && is_plain<value> && sizeof(value) <= 32 &&
                std::is_same_v<value, std::remove_cvref_t<decltype(*pair.right(0))>>) {
    using tile = merge_tile<value, no_values>;
    const auto in_tiles = [&] {
      clk::parallel_for(
          groups(run_count(pair.size(), tile::size) * tile::items, tile::items),
          merges_tile<value, Pair, target>{pair, split(tile::size), stdpar::from(out)});
    };
    if (try_tiles(in_tiles)) return stdpar::after(out, pair.size());
  }
  const std::size_t length = on.run_length();
  auto splits = split(length);
  on.each(run_count(pair.size(), length),
          merges_run<Pair, decltype(splits), target>{pair, splits, stdpar::from(out), length});
  return stdpar::after(out, pair.size());
}

template <class Pair, class Flags>
struct flags_partners {
  Pair base;
  Flags flags;
  std::size_t length;

  void operator()(std::size_t run) const {
    std::size_t i = run * length;
    const auto is_below = [&](std::size_t j) { return base.right_is_less(i, j); };
    const auto is_equal = [&](std::size_t j) { return !base.left_is_less(i, j); };
    std::size_t j = stdpar::bisect(0, base.right_size, is_below);
    if (j < base.right_size && is_equal(j)) {
      // Equal elements before the run have taken their partners.
      const std::size_t taken = stdpar::gallop(
          0, i, [&](std::size_t back) { return !base.left_is_less(i - 1 - back, j); });
      j = stdpar::bisect(j, smaller(j + taken, base.right_size), is_equal);
    }
    for (const std::size_t last = smaller(i + length, base.left_size); i < last; ++i) {
      j = stdpar::gallop(j, base.right_size, is_below);
      const bool has_partner = j < base.right_size && is_equal(j);
      *flags(i) = has_partner;
      j += has_partner ? 1 : 0;
    }
  }
};

/// The step that tells, for each element on the left, whether it has a partner on the right.
template <class Pair>
auto partners(auto on, const Pair& pair) {
  auto flags = on.template allocate<bool>(pair.left_size);
  on.each(run_count(pair.left_size, on.run_length()),
          flags_partners<Pair, decltype(flags)>{pair, flags, on.run_length()});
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

/// Gives `composition(on, pair)`. `Held` has the types that it keeps in scratch memory.
template <class Result, class... Held, class It, class Other, class Less, class Composition>
std::optional<Result> try_sorted(It first, It last, Other other, Other other_last, const Less& less,
                                 const Composition& composition) {
  const auto pair =
      stdpar::pair_up(stdpar::from(first), stdpar::length(first, last), stdpar::from(other),
                      stdpar::length(other, other_last), stdpar::holds(less));
  const auto probe =
      stdpar::probe_of<Result, Held...>(stdpar::zip(pair.base, pair.right, pair.left));
  return stdpar::try_run<Result, (is_plain<Held> && ...)>(
      pair.size(), probe, [&](auto on) { return composition(on, pair); });
}

}  // namespace clk::detail::stdpar

namespace std {

template <class Policy, class In, class Other, class Out, class Less>
__par::result<Policy, Out> merge(Policy&&, In first, In last, Other other, Other other_last,
                                 Out out, Less less) {
  if constexpr (__par::parallel<Policy, In, Other, Out>()) {
    const auto merge = [&](auto on, const auto& pair) { return __par::merge(on, pair, out); };
    if (const auto end = __par::try_sorted<Out>(first, last, other, other_last, less, merge))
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
    if (const auto end =
            __par::try_sorted<Out, value>(first, last, other, other_last, less, select))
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
    if (const auto end =
            __par::try_sorted<Out, value>(first, last, other, other_last, less, select))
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
    if (const auto end = __par::try_sorted<Out, value>(first, last, other, other_last, less, unite))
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
    if (const auto end = __par::try_sorted<Out, left_value, right_value>(first, last, other,
                                                                         other_last, less, unite))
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
