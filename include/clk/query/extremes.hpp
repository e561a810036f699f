// The ends min and max.
//
// Each item keeps the best element that it has seen, with its position to settle ties. Candidates
// can then be compared in any order, so a tile needs no staging. The host compares the parts'.
#pragma once

#include <clk/buffer.hpp>
#include <clk/groups.hpp>
#include <clk/query/numbers.hpp>
#include <clk/query/partition.hpp>
#include <clk/query/steps.hpp>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <type_traits>
#include <utility>

namespace clk {
namespace detail {

template <class T>
struct candidate {
  static constexpr std::uint32_t none = UINT32_MAX;

  // In its part. It is as wide as padding would make it, which a GPU stores byte by byte.
  std::conditional_t<alignof(T) == 8, std::uint64_t, std::uint32_t> position;
  slot<T> element;
};

template <class T, bool Largest, class Less>
struct contest {
  using entry = candidate<T>;

  Less less;

  /// Any number beats a NaN.
  [[nodiscard]] bool beats(const T& a, const T& b) const {
    const auto better = static_cast<bool>(Largest ? less(b, a) : less(a, b));
    if constexpr (is_half<T>) {
      return better || (std::isnan(static_cast<float>(b)) && !std::isnan(static_cast<float>(a)));
    } else if constexpr (std::is_floating_point_v<T>) {
      return better || (std::isnan(b) && !std::isnan(a));
    }
    return better;
  }

  /// `element` must come after `best`.
  void enter(entry& best, std::uint32_t position, const T& element) const {
    if (best.position == entry::none || beats(element, best.element.get())) {
      best.position = position;
      best.element.set(element);
    }
  }

  entry operator()(const entry& a, const entry& b) const {
    entry earlier = a.position < b.position ? a : b;
    const entry later = a.position < b.position ? b : a;
    if (later.position != entry::none)
      enter(earlier, static_cast<std::uint32_t>(later.position), later.element.get());
    return earlier;
  }
};

template <class P, class Contest>
struct best_in_chunks {
  using entry = typename Contest::entry;
  static constexpr std::size_t block_size = 512;

  P pipeline;
  Contest rules;
  partition split;
  buffer<entry> winners;
  bool has_effects;

  void operator()(item<1> it) const {
    const bool may_reread = !P::calls.any || !has_effects;
    const std::size_t begin = split.begin(it.group_id());
    const std::size_t end = split.end(it.group_id());
    entry best{entry::none, {}};
    for (std::size_t first = begin; first < end; first += block_size) {
      const std::size_t last = first + smaller(end - first, block_size);
      detail::prefetch_block(pipeline, first, block_size);
      // Few blocks improve on the best so far, and a test for that vectorises.
      if (may_reread && best.position != entry::none && !any_beats(first, last, best)) continue;
      for (std::size_t i = first; i < last; ++i) {
        detail::visit_element(pipeline, i, [&](const auto& element) {
          rules.enter(best, static_cast<std::uint32_t>(i - begin), element);
        });
      }
    }
    winners.data()[it.group_id()] = best;
  }

  [[nodiscard]] bool any_beats(std::size_t first, std::size_t last, const entry& best) const {
    unsigned found = 0;
    for (std::size_t i = first; i < last; ++i) {
      detail::visit_element(pipeline, i, [&](const auto& element) {
        found |= rules.beats(element, best.element.get()) ? 1U : 0U;
      });
    }
    return found != 0;
  }
};

template <class P, class Contest>
struct best_in_tiles {
  using entry = typename Contest::entry;
  using tile = tile_of<typename P::value_type>;

  P pipeline;
  Contest rules;
  partition split;
  buffer<entry> winners;

  void operator()(item<1> it) const {
    const auto id = static_cast<unsigned>(it.local_id());
    const std::size_t begin = split.begin(it.group_id());
    const auto size = static_cast<unsigned>(split.end(it.group_id()) - begin);
    entry best{entry::none, {}};
    for (unsigned first = 0; first < size; first += tile::size) {
      detail::visit_tile<tile>(pipeline, begin + first, smaller(size - first, tile::size), id,
                               [&](unsigned row, const auto& element) {
                                 rules.enter(best, first + row * tile::items + id, element);
                               });
    }
    const scanned<entry> all = detail::group_scan({id, tile::items}, best, rules);
    if (id == 0) winners.data()[it.group_id()] = all.total.get();
  }
};

template <class P, class Contest>
buffer<typename Contest::entry> best_in_parts(const P& pipeline, const Contest& rules) {
  using tile = tile_of<typename P::value_type>;
  if constexpr (tile::fits) {
    buffer<typename Contest::entry> winners;
    const auto in_tiles = [&] {
      const partition split =
          split_into_tiles(pipeline.size(), tile::size, parts_per_unit::read_by_host);
      winners = buffer_access::for_host<typename Contest::entry>(split.parts);
      detail::launch_parts(split, tile::items, parts_per_unit::read_by_host,
                           best_in_tiles<P, Contest>{pipeline, rules, split, winners});
    };
    if (try_tiles(in_tiles)) return winners;
  }
  const partition split = split_into_chunks(pipeline.size());
  const best_in_chunks<P, Contest> kernel{
      pipeline, rules, split, {split.parts, uninitialized}, detail::has_effects(pipeline)};
  clk::parallel_for(groups(split.parts, 1), kernel);
  return kernel.winners;
}

template <bool Largest, class Less>
struct extreme_end : query_end {
  Less less;

  template <class P>
  [[nodiscard]] auto apply(const P& pipeline) const {
    using T = typename P::value_type;
    constexpr bool valid = plain_data<T> && order_on<Less, T>;
    static_assert(valid,
                  "clk::min and clk::max need plain data with an operator<, or a lambda that "
                  "compares two elements");
    if constexpr (valid) {
      check_races<pair_probe<T, Less, bool>>();
      const contest<T, Largest, Less> rules{less};
      const buffer<candidate<T>> winners = detail::best_in_parts(pipeline, rules);
      candidate<T> best{candidate<T>::none, {}};
      for (const candidate<T>& winner : winners.read()) {
        if (winner.position != candidate<T>::none) rules.enter(best, 0, winner.element.get());
      }
      return best.position == candidate<T>::none ? std::optional<T>()
                                                 : std::optional<T>(best.element.get());
    } else {
      return mistake{};
    }
  }
};

}  // namespace detail

/// The earliest of the smallest elements, as a `std::optional`.
template <class Less = std::less<>>
detail::extreme_end<false, Less> min(Less less = {}) {
  return {{}, std::move(less)};
}

/// The earliest of the largest elements, as a `std::optional`.
template <class Less = std::less<>>
detail::extreme_end<true, Less> max(Less less = {}) {
  return {{}, std::move(less)};
}

}  // namespace clk
