// Joins the values of adjacent equal keys.
//
// With tiles it is a scan that starts afresh at each new key and counts those starts. The first
// pass then gives the number of groups, and in the second the last element of a group holds its
// result. Chunks count the starts alone, then join each group in a plain loop. What a chunk holds
// of a group that began before it is added at the end.
#pragma once

#include <clk/buffer.hpp>
#include <clk/error.hpp>
#include <clk/query/scan_parts.hpp>
#include <clk/query/stages.hpp>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>

namespace clk {
namespace detail {

/// A stretch of elements: how many groups start in it, and its values since the last start.
template <class Value>
struct segment {
  std::uint32_t starts;
  Value value;
};

template <class Keys>
bool starts_group(const Keys& keys, std::size_t i) {
  return i == 0 || !(keys.at(i - 1) == keys.at(i));
}

template <class Keys, class Values>
struct segment_at {
  Keys keys;
  Values values;

  segment<typename Values::value_type> operator()(std::size_t i) const {
    return {detail::starts_group(keys, i) ? 1U : 0U, values.at(i)};
  }
};

template <class Op>
struct join_segments {
  Op op;

  template <class Value>
  segment<Value> operator()(const segment<Value>& a, const segment<Value>& b) const {
    segment<Value> result{a.starts + b.starts, b.value};
    if (b.starts == 0) result.value = static_cast<Value>(op(a.value, result.value));
    return result;
  }
};

template <class Keys, class Value>
struct store_groups {
  Keys keys;
  buffer<typename Keys::value_type> group_keys;
  buffer<Value> group_values;

  void operator()(std::size_t i, const segment<Value>& so_far) const {
    const std::size_t group = so_far.starts - 1;
    if (group >= group_keys.size()) return;  // only if the keys changed since the first pass
    if (detail::starts_group(keys, i)) group_keys.data()[group] = keys.at(i);
    if (i + 1 == keys.size() || detail::starts_group(keys, i + 1)) {
      group_values.data()[group] = so_far.value;
    }
  }
};

template <class Keys, class Values>
using groups_of = std::pair<buffer<typename Keys::value_type>, buffer<typename Values::value_type>>;

template <class Keys, class Values, class Op>
groups_of<Keys, Values> reduce_groups_in_tiles(const Keys& keys, const Values& values,
                                               const Op& op) {
  using value = typename Values::value_type;
  const auto segments =
      clk::iota(keys.size()) | clk::transform(segment_at<Keys, Values>{keys, values});
  const ordered_fold<segment<value>, join_segments<Op>> fold{{op}};
  const auto folded = detail::fold_in_tiles(segments, fold, parts_per_unit::read_by_host);
  const std::size_t count = folded.total(fold).joined.get().starts;

  const store_groups<Keys, value> output{keys, {count, uninitialized}, {count, uninitialized}};
  detail::scan_in_tiles<scan_kind::inclusive>(segments, fold, folded, fold.empty(), output);
  return {output.group_keys, output.group_values};
}

template <class Keys>
struct is_start {
  Keys keys;

  bool operator()(std::size_t i) const { return detail::starts_group(keys, i); }
};

/// A chunk's leading values, if they belong to an earlier chunk's last group.
template <class Value>
struct overhang {
  bool present;
  std::size_t group;
  slot<Value> joined;
};

template <class Keys, class Values, class Op>
struct join_groups_in_chunks {
  using value = typename Values::value_type;

  Keys keys;
  Values values;
  Op op;
  partition split;
  buffer<std::size_t> starts;  // in each part
  buffer<overhang<value>> overhangs;
  buffer<typename Keys::value_type> group_keys;
  buffer<value> group_values;

  void operator()(item<1> it) const {
    const std::size_t part = it.group_id();
    std::size_t group = 0;
    for (std::size_t other = 0; other < part; ++other) group += starts.data()[other];
    const std::size_t group_limit = group + starts.data()[part];
    const std::size_t end = split.end(part);
    std::size_t i = split.begin(part);

    overhang<value> leading{!detail::starts_group(keys, i), group - 1, {}};
    if (leading.present) leading.joined = join_group(i, end);
    overhangs.data()[part] = leading;

    for (; i < end && group < group_limit; ++group) {
      group_keys.data()[group] = keys.at(i);
      group_values.data()[group] = join_group(i, end).get();
    }
  }

  /// Advances `i` to the next group.
  slot<value> join_group(std::size_t& i, std::size_t end) const {
    slot<value> joined;
    joined.set(values.at(i));
    for (++i; i < end && keys.at(i - 1) == keys.at(i); ++i) {
      joined.set(static_cast<value>(op(joined.get(), values.at(i))));
    }
    return joined;
  }
};

template <class Value, class Op>
struct add_overhangs {
  Op op;
  buffer<overhang<Value>> overhangs;
  buffer<Value> group_values;

  void operator()(item<1>) const {
    for (std::size_t part = 0; part < overhangs.size(); ++part) {
      const overhang<Value>& leading = overhangs.data()[part];
      if (!leading.present) continue;
      Value& total = group_values.data()[leading.group];
      total = static_cast<Value>(op(total, leading.joined.get()));
    }
  }
};

template <class Keys, class Values, class Op>
groups_of<Keys, Values> reduce_groups_in_chunks(const Keys& keys, const Values& values,
                                                const Op& op) {
  using value = typename Values::value_type;
  const count_fold<char> counter;
  const auto starts =
      detail::fold_in_chunks(clk::iota(keys.size()) | clk::filter(is_start<Keys>{keys}), counter);
  const std::size_t count = starts.total(counter);

  groups_of<Keys, Values> result{{count, uninitialized}, {count, uninitialized}};
  const buffer<overhang<value>> overhangs(starts.split.parts, uninitialized);
  clk::parallel_for(
      groups(starts.split.parts, 1),
      join_groups_in_chunks<Keys, Values, Op>{keys, values, op, starts.split, starts.states,
                                              overhangs, result.first, result.second});
  clk::parallel_for(groups(1, 1), add_overhangs<value, Op>{op, overhangs, result.second});
  return result;
}

template <class Keys, class Values, class Op>
groups_of<Keys, Values> reduce_groups(const Keys& keys, const Values& values, const Op& op) {
  if constexpr (tile_of<segment<typename Values::value_type>>::fits) {
    groups_of<Keys, Values> result;
    // Tiles count in 32 bits, so that more elements fit in one.
    if (keys.size() <= UINT32_MAX &&
        try_tiles([&] { result = detail::reduce_groups_in_tiles(keys, values, op); })) {
      return result;
    }
  }
  return detail::reduce_groups_in_chunks(keys, values, op);
}

template <class Keys, class Values, class Op>
groups_of<Keys, Values> reduce_keyed(const Keys& keys, const Values& values, const Op& op) {
  check_races<element_probe<Keys>>();
  check_races<element_probe<Values>>();
  check_races<pair_probe<typename Values::value_type, Op>>();
  if (keys.size() != values.size()) {
    CLK_THROW("clk::reduce_by_key needs a value for each key, but got " +
              std::to_string(keys.size()) + " keys and " + std::to_string(values.size()) +
              " values");
  }
  if (keys.size() == 0) return {};
  if constexpr (!known_pure<Keys> || !known_pure<Values>) {
    if (detail::has_effects(keys) || detail::has_effects(values))
      return detail::reduce_groups(detail::stored(keys), detail::stored(values), op);
  }
  return detail::reduce_groups(keys, values, op);
}

template <class Input>
auto pipeline_or_range(const Input& input) {
  if constexpr (host_range_type<const Input&>) {
    return clk::on_device(input);
  } else {
    return detail::as_pipeline(input);
  }
}

}  // namespace detail

/// For each run of equal keys, its first key and its values joined by `op`, as a pair of buffers.
/// Keys and values are buffers, host ranges, or pipelines without a filter.
template <class Keys, class Values, class Op = std::plus<>>
auto reduce_by_key(const Keys& keys, const Values& values, const Op& op = {}) {
  using key_source = decltype(detail::pipeline_or_range(keys));
  using value_source = decltype(detail::pipeline_or_range(values));
  using key = typename key_source::value_type;
  using value = typename value_source::value_type;

  if constexpr (detail::is_mistake<key_source> || detail::is_mistake<value_source>) {
    return std::pair<detail::mistake, detail::mistake>{};
  } else {
    constexpr bool unfiltered = !key_source::filtered && !value_source::filtered;
    constexpr bool valid = detail::plain_data<key> && detail::plain_data<value> &&
                           detail::order_on<std::equal_to<>, key> && detail::operator_on<Op, value>;
    static_assert(unfiltered,
                  "clk::reduce_by_key cannot pair up filtered elements: end the input with "
                  "clk::to_buffer()");
    static_assert(valid,
                  "clk::reduce_by_key needs plain data, an operator== for the keys, and an "
                  "operator that joins two values");
    if constexpr (unfiltered && valid) {
      return detail::reduce_keyed(detail::pipeline_or_range(keys),
                                  detail::pipeline_or_range(values), op);
    } else {
      return std::pair<detail::mistake, detail::mistake>{};
    }
  }
}

}  // namespace clk
