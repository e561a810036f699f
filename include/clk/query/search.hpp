// The ends that stop at the first match: find_first, any_of and all_of.
//
// The search goes in waves, each a launch as long as all before it, and ends with the first wave
// that holds a match. So it does at most twice the necessary work, while the kernel stays a plain
// loop that only touches shared state on a match.
#pragma once

#include <clk/atomic.hpp>
#include <clk/buffer.hpp>
#include <clk/launch.hpp>
#include <clk/query/partition.hpp>
#include <clk/query/stages.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

namespace clk {
namespace detail {

inline constexpr std::uint32_t no_match = 0xffffffff;

template <class T>
struct search_result {
  std::uint32_t offset;  // in the wave
  slot<T> element;
};

struct nothing {};

/// `T` is the element to report, or `nothing`.
template <class P, class T>
struct search_wave {
  P matches;
  std::size_t first;
  bool fetch;  // set for a wave of just the match, which then has no rival in storing its element
  buffer<search_result<T>> result;

  void operator()(std::size_t offset) const {
    detail::visit_element(matches, first + offset, [&]([[maybe_unused]] const auto& element) {
      report(static_cast<std::uint32_t>(offset));
      if constexpr (!std::is_same_v<T, nothing>) {
        if (fetch) result.data()->element.set(element);
      }
    });
  }

  void report(std::uint32_t offset) const {
    const atomic_ref<std::uint32_t> earliest(result.data()->offset);
    if (offset < earliest.load()) earliest.fetch_min(offset);
  }
};

/// The same with a tile for each group, which keeps more loads in flight on a GPU.
template <class Wave>
struct search_tiles {
  using tile = tile_of<int>;

  Wave wave;
  std::size_t size;

  void operator()(item<1> it) const {
    const auto id = static_cast<unsigned>(it.local_id());
    const auto start = static_cast<unsigned>(it.group_id()) * tile::size;
    const auto count = static_cast<unsigned>(smaller(size - start, tile::size));
    std::uint32_t earliest = no_match;
    detail::visit_tile<tile>(wave.matches, wave.first + start, count, id,
                             [&](unsigned row, const auto&) {
                               earliest = smaller(earliest, start + row * tile::items + id);
                             });
    if (earliest != no_match) wave.report(earliest);
  }
};

template <class Wave>
void launch_wave(const Wave& wave, std::size_t size) {
  using tile = typename search_tiles<Wave>::tile;
  if (use_tiles()) {
    clk::parallel_for(groups(round_up(size, tile::size) / tile::per_item, tile::items),
                      search_tiles<Wave>{wave, size});
  } else {
    clk::parallel_for(size, wave);
  }
}

template <class T, class P>
std::optional<T> first_element(const P& matches) {
  const buffer<search_result<T>> result(1, uninitialized);
  result[0] = {no_match, {}};
  for (std::size_t done = 0; done < matches.size();) {
    const std::size_t wave =
        smaller(next_wave_size(done, P::in_host_memory), matches.size() - done);
    detail::launch_wave(search_wave<P, T>{matches, done, false, result}, wave);
    if (const std::uint32_t offset = result.read()[0].offset; offset != no_match) {
      if constexpr (!std::is_same_v<T, nothing>) {
        clk::parallel_for(std::size_t{1}, search_wave<P, T>{matches, done + offset, true, result});
      }
      return result.read()[0].element.get();
    }
    done += wave;
  }
  return std::nullopt;
}

template <class Predicate>
struct negated {
  Predicate predicate;

  bool operator()(const auto& element) const { return !detail::call(predicate, element); }
};

enum class search_kind { find_first, any_of, all_of };

template <search_kind Kind, class Predicate>
struct search_end : query_end {
  Predicate predicate;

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
      return first_element<T>(filtered_by<P, Predicate>{pipeline, predicate});
    } else if constexpr (Kind == search_kind::any_of) {
      return first_element<nothing>(filtered_by<P, Predicate>{pipeline, predicate}).has_value();
    } else {
      return !first_element<nothing>(filtered_by<P, negated<Predicate>>{pipeline, {predicate}});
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
