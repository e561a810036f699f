// Joins the values of adjacent equal keys.
//
// With tiles it is a scan that starts afresh at each new key and counts those starts. Each start
// stores its key, and the total of the group before it. Chunks count the starts alone, then join
// each group in a plain loop. What a chunk holds of a group that began before it is added at the
// end.
#pragma once

#include <bit>
#include <clk/buffer.hpp>
#include <clk/error.hpp>
#include <clk/query/scan_parts.hpp>
#include <clk/query/stages.hpp>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <type_traits>
#include <utility>

namespace clk {
namespace detail {

/// A stretch of elements: how many groups start in it, and its values since the last start.
template <class Value>
struct segment {
  std::uint32_t starts;
  Value joined;

  static segment of(std::uint32_t starts, const Value& value) { return {starts, value}; }
  [[nodiscard]] const Value& value() const { return joined; }
};

/// Without padding, which tiles would pass around too.
template <class Value>
  requires(std::is_arithmetic_v<Value> && sizeof(Value) == 8)
struct segment<Value> {
  std::uint32_t starts;
  std::uint32_t low;
  std::uint32_t high;

  static segment of(std::uint32_t starts, Value value) {
    const auto bits = std::bit_cast<std::uint64_t>(value);
    return {starts, static_cast<std::uint32_t>(bits), static_cast<std::uint32_t>(bits >> 32)};
  }
  [[nodiscard]] Value value() const {
    return std::bit_cast<Value>(std::uint64_t{high} << 32 | low);
  }
};

template <class Keys>
bool starts_group(const Keys& keys, std::size_t i) {
  return i == 0 || !(keys.at(i - 1) == keys.at(i));
}

template <class Op>
struct join_segments {
  Op op;

  template <class Value>
  segment<Value> operator()(const segment<Value>& a, const segment<Value>& b) const {
    slot<Value> joined;
    joined.set(b.value());
    if (b.starts == 0) joined.set(static_cast<Value>(op(a.value(), joined.get())));
    return segment<Value>::of(a.starts + b.starts, joined.get());
  }
};

template <class Keys, class Values, class Op>
struct join_groups_in_tiles {
  using key = typename Keys::value_type;
  using value = typename Values::value_type;
  using entry = std::pair<key, value>;
  using tile = tile_shape<tile_of<entry>::items,
                          odd_run(sizeof(value) + 2, sizeof(segment<value>) <= 12 ? 114 : 104, 31)>;
  using chain = look_back<segment<value>, tile::items>;

  /// Keys stay out of it, so that the tile can be larger.
  struct shared_memory {
    slot<value> values[tile::size];    // then at each start, the total of the group before
    std::uint16_t starts[tile::size];  // whether each position is one; then where they are
  };

  Keys keys;
  Values values;
  Op op;
  buffer<key> group_keys;
  buffer<value> group_values;
  buffer<std::size_t> length;  // gets the number of groups
  chain earlier;

  void operator()(item<1> it) const {
    CLK_LOCAL shared_memory shared;
    const auto id = static_cast<unsigned>(it.local_id());
    const unsigned number = earlier.tile_of_group(it.group_id());
    const std::size_t first = std::size_t{number} * tile::size;
    const auto count = static_cast<unsigned>(smaller(keys.size() - first, tile::size));
    count == tile::size ? load<true>(shared, first, count, id)
                        : load<false>(shared, first, count, id);
    local_barrier();

    const unsigned start = id * tile::per_item;
    unsigned starts = 0;  // a bit for each position of this item's run
    slot<value> joined{};
    CLK_EACH_ROW
    for (unsigned k = 0; k < tile::per_item; ++k) {
      if (start + k >= count) continue;
      const slot<value> current = shared.values[start + k];
      const bool is_start = shared.starts[start + k] != 0;
      if (is_start) shared.values[start + k] = joined;
      starts |= (is_start ? 1U : 0U) << k;
      extend(joined, current.get(), is_start || k == 0);
    }

    const join_segments<Op> join{op};
    slot<segment<value>> own;
    own.set(segment<value>::of(static_cast<std::uint32_t>(std::popcount(starts)), joined.get()));
    const scanned<segment<value>> runs =
        detail::group_scan_slots({id, tile::items, (count - 1) / tile::per_item + 1}, own, join);
    const slot<segment<value>> before = earlier.before(number, id, runs.total, join);

    const std::uint32_t first_group = earlier.has_before(number) ? before.get().starts : 0;
    const std::uint32_t end_group = first_group + runs.total.get().starts;
    const bool stores = earlier.gives_results && end_group <= group_keys.size();
    slot<value> open{};  // the total so far of the group that the tile begins in
    if (earlier.has_before(number)) open.set(before.get().value());
    if (id == 0 && number == earlier.tiles - 1) {
      *length.data() = end_group;
      if (stores) {
        slot<value> last = open;
        extend(last, runs.total.get().value(), end_group != first_group);
        group_values.data()[end_group - 1] = last.get();
      }
    }

    if (stores && starts != 0) {
      unsigned next = id == 0 ? 0 : runs.before.get().starts;
      if (id != 0) extend(open, runs.before.get().value(), next != 0);
      slot<value>& ended = shared.values[start + static_cast<unsigned>(std::countr_zero(starts))];
      if (starts % 2 == 0) extend(open, ended.get(), false);
      ended = open;
      for (; starts != 0; starts &= starts - 1)
        shared.starts[next++] =
            static_cast<std::uint16_t>(start + static_cast<unsigned>(std::countr_zero(starts)));
    }
    local_barrier();
    for (unsigned i = id; stores && i < end_group - first_group; i += tile::items) {
      const unsigned place = smaller<unsigned>(shared.starts[i], count - 1);
      const std::uint32_t group = first_group + i;
      group_keys.data()[group] = keys.at(first + place);
      if (group != 0) group_values.data()[group - 1] = shared.values[place].get();
    }
  }

  void extend(slot<value>& joined, const value& next, bool is_start) const {
    joined.set(is_start ? next : static_cast<value>(op(joined.get(), next)));
  }

  template <bool IsFull>
  void load(shared_memory& shared, std::size_t first, unsigned count, unsigned id) const {
    slot<value> own_values[tile::per_item];
    bool own_starts[tile::per_item];
    CLK_EACH_ROW
    for (unsigned row = 0; row < tile::per_item; ++row) {
      // Positions past the end repeat the last, so that no branch keeps the loads apart.
      const std::size_t i = IsFull ? first + id + std::size_t{row} * tile::items
                                   : first + smaller(row * tile::items + id, count - 1);
      const bool is_first = (row == 0 || !IsFull) && i == 0;
      own_values[row].set(values.at(i));
      own_starts[row] = !(keys.at(is_first ? 0 : i - 1) == keys.at(i)) || is_first;
    }
    CLK_EACH_ROW
    for (unsigned row = 0; row < tile::per_item; ++row) {
      shared.values[row * tile::items + id] = own_values[row];
      shared.starts[row * tile::items + id] = own_starts[row] ? 1 : 0;
    }
  }
};

template <class Keys, class Values>
using groups_of = std::pair<buffer<typename Keys::value_type>, buffer<typename Values::value_type>>;

template <class Keys, class Values, class Op>
groups_of<Keys, Values> reduce_groups_in_tiles(const Keys& keys, const Values& values,
                                               const Op& op) {
  using kernel = join_groups_in_tiles<Keys, Values, Op>;
  groups_of<Keys, Values> result;
  const auto write = [&](std::size_t room) {
    result = {{room, uninitialized}, {room, uninitialized}};
    const auto length = buffer_access::for_host<std::size_t>(1);
    kernel::chain::launch_over(
        kernel::tile::covering(keys.size()), [&](const auto& earlier, const groups<1>& shape) {
          const kernel tiles{keys, values, op, result.first, result.second, length, earlier};
          submit_for_host(detail::request_for(nullptr, shape, tiles));
        });
    return length.read()[0];
  };
  const std::size_t count = write_unknown_length(
      keys.size(), sizeof(typename kernel::key) + sizeof(typename kernel::value), write);
  return {detail::trimmed(result.first, count), detail::trimmed(result.second, count)};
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
  if constexpr (tile_of<std::pair<typename Keys::value_type, typename Values::value_type>>::fits) {
    groups_of<Keys, Values> result;
    // Tiles count in 32 bits, so that more elements fit in one.
    if (keys.size() <= UINT32_MAX &&
        try_look_back<join_groups_in_tiles<Keys, Values, Op>>(
            keys.size(), [&] { result = detail::reduce_groups_in_tiles(keys, values, op); })) {
      return result;
    }
  }
  return detail::reduce_groups_in_chunks(keys, values, op);
}

template <class Keys, class Values, class Op>
groups_of<Keys, Values> reduce_keyed(const Keys& keys, const Values& values, const Op& op) {
  check_elements<Keys>();
  check_elements<Values>();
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
