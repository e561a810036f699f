// The ends that stop at the first match: find_first, any_of and all_of.
//
// On a GPU the search goes in waves, each a launch that grows with all before it, and ends with the
// first wave that holds a match. So it does at most four times the necessary work. Within a wave,
// each block of positions is skipped once an earlier one has a match.
#pragma once

#include <clk/atomic.hpp>
#include <clk/buffer.hpp>
#include <clk/groups.hpp>
#include <clk/query/partition.hpp>
#include <clk/query/stages.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

namespace clk {
namespace detail {

inline constexpr std::uint32_t no_match = 0xffffffff;

/// Positions from `first` on, and where to put the offset of the earliest match among them.
template <class P>
struct search_wave {
  P matches;
  std::size_t first;
  std::size_t size;
  buffer<std::uint32_t> earliest;

  [[nodiscard]] bool has_match_before(std::uint32_t offset) const {
    return atomic_ref<std::uint32_t>(*earliest.data()).load() < offset;
  }

  void report(std::uint32_t offset) const {
    if (!has_match_before(offset)) atomic_ref<std::uint32_t>(*earliest.data()).fetch_min(offset);
  }
};

/// Each work-item takes the next stretch that none has begun, so all stay close to the front.
template <class P>
struct search_chunks {
  static constexpr std::size_t block_size =
      4096 / smaller(sizeof(decltype(std::declval<P>().read(0))), 16);

  search_wave<P> wave;
  std::size_t stretch;
  buffer<std::uint32_t> begun;

  void operator()(item<1>) const {
    while (true) {
      const std::size_t first = stretch * atomic_ref<std::uint32_t>(*begun.data()).fetch_add(1);
      if (first >= wave.size) return;
      const std::size_t end = smaller(first + stretch, wave.size);
      for (std::size_t start = first; start < end; start += block_size) {
        if (wave.has_match_before(static_cast<std::uint32_t>(start))) return;
        search_block(start, smaller(end - start, block_size));
      }
    }
  }

  void search_block(std::size_t start, std::size_t count) const {
    detail::prefetch_block(wave.matches, wave.first + start, block_size);
    // A loop that cannot end early vectorises.
    std::uint8_t matches[block_size];
    std::uint8_t has_match = 0;
    for (std::size_t i = 0; i < count; ++i) {
      std::uint8_t is_match = 0;
      detail::visit_element(wave.matches, wave.first + start + i,
                            [&](const auto&) { is_match = 1; });
      matches[i] = is_match;
      has_match |= is_match;
    }
    if (has_match == 0) return;
    std::size_t earliest = 0;
    while (matches[earliest] == 0) ++earliest;
    wave.report(static_cast<std::uint32_t>(start + earliest));
  }
};

template <class P>
struct search_tiles {
  using tile = tile_shape<256, 15>;
  /// Up to this many tiles each report their own match, which spares an upload of `no_match`.
  static constexpr std::size_t few = 1024;

  search_wave<P> wave;
  bool are_few;

  void operator()(item<1> it) const {
    CLK_LOCAL std::uint32_t earliest;
    CLK_LOCAL bool is_too_late;
    const auto id = static_cast<unsigned>(it.local_id());
    const auto start = static_cast<unsigned>(it.group_id()) * tile::size;
    // One item asks for all, since on most GPUs an atomic load is as slow as an update.
    if (id == 0) {
      earliest = no_match;
      is_too_late = !are_few && wave.has_match_before(start);
    }
    local_barrier();
    const auto count =
        static_cast<unsigned>(is_too_late ? 0 : smaller(wave.size - start, tile::size));
    std::uint32_t own = no_match;
    detail::visit_tile<tile>(
        wave.matches, wave.first + start, count, id,
        [&](unsigned row, const auto&) { own = smaller(own, start + row * tile::items + id); });
    if (own != no_match) atomic_ref(earliest).fetch_min(own);
    local_barrier();
    if (id != 0) return;
    if (are_few) {
      wave.earliest.data()[it.group_id()] = earliest;
    } else if (earliest != no_match) {
      wave.report(earliest);
    }
  }
};

template <class P>
std::optional<std::size_t> first_position(const P& matches) {
  using tile = typename search_tiles<P>::tile;
  search_wave<P> wave{matches, 0, 0, {}};
  for (; wave.first < matches.size(); wave.first += wave.size) {
    wave.size = smaller(next_wave_size(wave.first, P::in_host_memory), matches.size() - wave.first);
    const auto in_tiles = [&] {
      const std::size_t tiles = tile::covering(wave.size);
      const bool are_few = tiles <= search_tiles<P>::few;
      wave.earliest =
          are_few ? buffer_access::for_host<std::uint32_t>(tiles) : buffer<std::uint32_t>{no_match};
      submit_for_host(detail::request_for(nullptr, groups(tiles * tile::items, tile::items),
                                          search_tiles<P>{wave, are_few}));
    };
    if (!try_tiles(in_tiles)) {
      wave.size = smaller(std::size_t{1} << 31, matches.size() - wave.first);
      const partition split = split_into_chunks(wave.size);
      const std::size_t stretch = smaller(split.part_size, 64 * search_chunks<P>::block_size);
      wave.earliest = buffer<std::uint32_t>{no_match};
      clk::parallel_for(groups(split.parts, 1),
                        search_chunks<P>{wave, stretch, buffer<std::uint32_t>{0U}});
    }
    for (const std::uint32_t offset : buffer_access::peek(wave.earliest)) {
      if (offset != no_match) return wave.first + offset;
    }
  }
  return std::nullopt;
}

/// The device works the element out again; on the host that would fetch the whole source.
template <class P>
struct fetch_element {
  P pipeline;
  std::size_t position;
  buffer<slot<typename P::value_type>> result;

  void operator()(item<1>) const {
    detail::visit_element(pipeline, position,
                          [&](const auto& element) { result.data()->set(element); });
  }
};

template <class P>
std::optional<typename P::value_type> element_at(const P& pipeline,
                                                 std::optional<std::size_t> position) {
  if (!position) return std::nullopt;
  const fetch_element<P> kernel{pipeline, *position, {1, uninitialized}};
  clk::parallel_for(groups(1, 1), kernel);
  return kernel.result.read()[0].get();
}

template <class P>
struct keep_matches {
  search_wave<P> wave;
  buffer<slot<typename P::value_type>> elements;

  void operator()(std::size_t i) const {
    detail::visit_element(wave.matches, wave.first + i, [&](const auto& element) {
      elements.data()[i].set(element);
      wave.report(static_cast<std::uint32_t>(i));
    });
  }
};

/// For elements that must not be worked out again: each wave has room for all of its matches.
template <class P>
std::optional<typename P::value_type> first_kept_match(const P& matches) {
  constexpr std::size_t largest_wave = 1 + (64 << 20) / sizeof(typename P::value_type);
  keep_matches<P> kernel{{matches, 0, 0, buffer<std::uint32_t>{no_match}}, {}};
  for (search_wave<P>& wave = kernel.wave; wave.first < matches.size(); wave.first += wave.size) {
    wave.size = smaller(smaller(next_wave_size(wave.first, P::in_host_memory), largest_wave),
                        matches.size() - wave.first);
    if (kernel.elements.size() < wave.size) kernel.elements = {wave.size, uninitialized};
    clk::parallel_for(wave.size, kernel);
    if (const std::uint32_t offset = buffer_access::peek(wave.earliest)[0]; offset != no_match) {
      return kernel.elements.slice(offset, 1).read()[0].get();
    }
  }
  return std::nullopt;
}

template <class P, class Predicate>
std::optional<typename P::value_type> first_match(const P& pipeline, const Predicate& predicate) {
  const filtered_by<P, Predicate> matches{pipeline, predicate};
  if constexpr (!known_pure<filtered_by<P, Predicate>>) {
    if (detail::has_effects(matches)) return detail::first_kept_match(matches);
  }
  return detail::element_at(pipeline, detail::first_position(matches));
}

template <class Predicate>
struct negated {
  Predicate predicate;

  bool operator()(const auto& element) const { return !detail::call(predicate, element); }
};

enum class search_kind { find_first, any_of, all_of };

template <search_kind Kind, class Predicate>
struct search_end : query_end {
  template <class P>
  using probe = element_probe<P, Predicate, bool>;

  Predicate predicate;

  template <class P>
  void check_overlaps(const P& pipeline) const {
    detail::check_overlaps(probe<P>{pipeline, predicate, {}});
  }

  template <class P>
  [[nodiscard]] auto apply(const P& pipeline) const {
    using T = typename P::value_type;
    constexpr bool callable = predicate_on<Predicate, T>;
    constexpr bool storable = Kind != search_kind::find_first || plain_data<T>;
    static_assert(callable,
                  "clk::find_first, any_of and all_of need a lambda that is not mutable, or "
                  "clk::fn<function>, that takes an element and returns a bool");
    static_assert(storable, "clk::find_first needs elements of plain data");
    if constexpr (!callable || !storable) {
      return mistake{};
    } else if constexpr (Kind == search_kind::find_first) {
      return detail::first_match(pipeline, predicate);
    } else if constexpr (Kind == search_kind::any_of) {
      return first_position(filtered_by<P, Predicate>{pipeline, predicate}).has_value();
    } else {
      return !first_position(filtered_by<P, negated<Predicate>>{pipeline, {predicate}});
    }
  }
};

}  // namespace detail

/// The earliest element that satisfies `predicate`, as a `std::optional`.
template <class Predicate>
detail::search_end<detail::search_kind::find_first, Predicate> find_first(Predicate predicate) {
  return {{}, std::move(predicate)};
}

template <class Predicate>
detail::search_end<detail::search_kind::any_of, Predicate> any_of(Predicate predicate) {
  return {{}, std::move(predicate)};
}

template <class Predicate>
detail::search_end<detail::search_kind::all_of, Predicate> all_of(Predicate predicate) {
  return {{}, std::move(predicate)};
}

}  // namespace clk
