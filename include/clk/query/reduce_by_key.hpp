// Joins the values of adjacent equal keys.
//
// It is a scan that starts afresh at each new key and counts those starts. The first pass then
// gives the number of groups, and in the second the last element of a group holds its result.
#pragma once

#include <clk/buffer.hpp>
#include <clk/error.hpp>
#include <clk/query/scan_parts.hpp>
#include <clk/query/stages.hpp>
#include <concepts>
#include <cstddef>
#include <functional>
#include <string>
#include <utility>

namespace clk {
namespace detail {

/// A stretch of elements: how many groups start in it, and its values since the last start.
template <class Value>
struct segment {
  std::size_t starts;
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
    if (b.starts != 0) return {a.starts + b.starts, b.value};
    return {a.starts, static_cast<Value>(op(a.value, b.value))};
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

template <class Keys, class Values, class Op, class Key = typename Keys::value_type,
          class Value = typename Values::value_type>
std::pair<buffer<Key>, buffer<Value>> reduce_groups(const Keys& keys, const Values& values,
                                                    const Op& op) {
  if (keys.size() != values.size()) {
    throw error("clk::reduce_by_key needs a value for each key, but got " +
                std::to_string(keys.size()) + " keys and " + std::to_string(values.size()) +
                " values");
  }
  if (keys.size() == 0) return {};

  const auto segments =
      clk::iota(keys.size()) | clk::transform(segment_at<Keys, Values>{keys, values});
  const ordered_fold<segment<Value>, join_segments<Op>> fold{{op}};
  const auto folded = detail::fold_parts(segments, fold);
  const std::size_t count = folded.total(fold).joined.get().starts;

  const store_groups<Keys, Value> output{keys, buffer<Key>(count, uninitialized),
                                         buffer<Value>(count, uninitialized)};
  detail::scan_parts<scan_kind::inclusive>(segments, fold, folded, fold.empty(), output);
  return {output.group_keys, output.group_values};
}

}  // namespace detail

/// For each run of equal keys, its first key and its values joined by `op`, as a pair of buffers.
/// Keys and values are buffers, or pipelines without a filter.
template <class Keys, class Values, class Op = std::plus<>>
auto reduce_by_key(const Keys& keys, const Values& values, Op op = {}) {
  using key_source = detail::pipeline_of<Keys>;
  using value_source = detail::pipeline_of<Values>;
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
      return detail::reduce_groups(detail::as_pipeline(keys), detail::as_pipeline(values), op);
    } else {
      return std::pair<detail::mistake, detail::mistake>{};
    }
  }
}

}  // namespace clk
