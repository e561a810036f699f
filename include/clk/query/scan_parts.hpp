// Scans, and anything else that must know where its output goes. Each result is handed to
// `output(position, result)`.
//
// Chunks take two passes. The first folds each part. In the second a chunk joins the states of the
// parts before its own, and runs the pipeline again. A tile stays in local memory while it looks
// back at those before it, so that one pass is enough.
#pragma once

#include <clk/buffer.hpp>
#include <clk/groups.hpp>
#include <clk/query/fold_parts.hpp>
#include <clk/query/look_back.hpp>
#include <clk/query/results.hpp>
#include <clk/query/scan_numbers.hpp>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace clk::detail {

enum class scan_kind {
  compact,    // each result is the element itself
  inclusive,  // the fold up to and with the element
  exclusive,  // the fold before it
};

/// Adds `element` to `running`, and replaces it by its result.
template <scan_kind Kind, class Fold>
void scan_step(const Fold& fold, typename Fold::state& running,
               slot<typename Fold::element>& element) {
  if constexpr (Kind == scan_kind::inclusive) {
    fold.add(running, element.get());
    element.set(fold.value(running));
  } else if constexpr (Kind == scan_kind::exclusive) {
    const typename Fold::element before = fold.value(running);
    fold.add(running, element.get());
    element.set(before);
  }
}

template <scan_kind Kind, class P, class Fold, class Output>
struct scan_chunks {
  using state = typename Fold::state;
  using element = typename Fold::element;

  P pipeline;
  Fold fold;
  partition split;
  buffer<state> states;
  state seed;
  Output output;

  void operator()(item<1> it) const {
    const std::size_t part = it.group_id();
    state before = fold.empty();
    for (std::size_t other = 0; other < part; ++other) {
      before = fold.join(before, states.data()[other]);
    }
    state running = fold.join(seed, before);

    const std::size_t end = split.end(part);
    if constexpr (!P::filtered) {
      // Only the first step may find the state empty.
      slot<element> current;
      current.set(static_cast<element>(pipeline.at(split.begin(part))));
      detail::scan_step<Kind>(fold, running, current);
      output(split.begin(part), current.get());
      slot<element> total;
      total.set(fold.value(running));
#pragma GCC unroll 4  // or counting costs as much as adding
      for (std::size_t i = split.begin(part) + 1; i < end; ++i) {
        current = total;
        total.set(fold.combine(current.get(), static_cast<element>(pipeline.at(i))));
        output(i, Kind == scan_kind::inclusive ? total.get() : current.get());
      }
    } else {
      std::size_t position = fold.count(before);
      const std::size_t limit = position + fold.count(states.data()[part]);
      if constexpr (Kind == scan_kind::compact && sizeof(element) <= 16) {
        compact(split.begin(part), end, position, limit);
      } else {
        for (std::size_t i = split.begin(part); i < end && position < limit; ++i) {
          detail::visit_element(pipeline, i, [&](const auto& value) {
            slot<element> current;
            current.set(static_cast<element>(value));
            detail::scan_step<Kind>(fold, running, current);
            output(position++, current.get());
          });
        }
      }
    }
  }

  /// A store that the next one overwrites is cheaper than a mispredicted branch.
  void compact(std::size_t first, std::size_t end, std::size_t position, std::size_t limit) const {
    if constexpr (requires { pipeline.keeps(first); }) {
      for (std::size_t i = first; i < end && position < limit; ++i) {
        output(position, pipeline.at(i));
        position += pipeline.keeps(i) ? 1 : 0;
      }
    } else {
      // Without AVX-512, only a vector can choose between floats without a branch.
      constexpr std::size_t block_size = 128;
      for (; first < end && position < limit; first += block_size) {
        const std::size_t count = smaller(end - first, block_size);
        slot<element> elements[block_size];
        std::uint8_t kept[block_size];
#pragma GCC unroll 1  // or g++ 12 warns of copies that cannot run
        for (std::size_t i = 0; i < count; ++i) {
          slot<element> current{};
          bool is_kept = false;
          const auto take = [&](const auto& value, bool keeps = true) {
            current.set(static_cast<element>(value));
            is_kept = keeps;
          };
          if constexpr (requires { pipeline.offer(first, take); }) {
            pipeline.offer(first + i, take);
          } else {
            detail::visit_element(pipeline, first + i, take);
          }
          elements[i] = current;
          kept[i] = is_kept;
        }
        for (std::size_t i = 0; i < count && position < limit; ++i) {
          output(position, elements[i].get());
          position += kept[i];
        }
      }
    }
  }
};

template <scan_kind Kind, class P, class Fold, class Output>
struct scan_tiles {
  using state = typename Fold::state;
  using element = typename Fold::element;
  static constexpr bool only_counts = std::is_same_v<Fold, count_fold<element>>;
  using tile = large_tile<element, P::filtered, only_counts>;
  /// Without a filter no tile is empty, and each knows its position.
  using total = std::conditional_t<P::filtered, state, element>;
  using chain = look_back<total, tile::items,
                          std::conditional_t<only_counts && P::filtered, std::uint32_t, total>>;

  P pipeline;
  Fold fold;
  state seed;
  Output output;
  std::size_t room;            // for results
  buffer<std::size_t> length;  // gets their number, if there is a filter
  chain earlier;

  void operator()(item<1> it) const {
    CLK_LOCAL staged_tile<element, tile> staged;
    const auto id = static_cast<unsigned>(it.local_id());
    const unsigned number = earlier.tile_of_group(it.group_id());
    const std::size_t first = std::size_t{number} * tile::size;
    const auto positions = static_cast<unsigned>(smaller(pipeline.size() - first, tile::size));
    if constexpr (Kind == scan_kind::compact) {
      const unsigned rows = staged.load_with_gaps(pipeline, first, positions, id);
      const unsigned count = staged.count_present(id, rows);
      const std::size_t position = state_before(number, id, count, count);
      const unsigned stored = fits(position, count) ? rows : 0;
      staged.visit_present(id, stored, [&](unsigned index, unsigned row) {
        output(position + index, staged.elements[staged.place(id, row)].get());
      });
    } else {
      const unsigned count = staged.load(pipeline, first, positions, id);
      const scanned<element> runs = staged.scan_runs(count, id, combiner<Fold>{fold});
      state carry = seed;
      std::size_t position = first;
      if constexpr (P::filtered) {
        state own = fold.empty();
        if (count != 0) fold.add(own, runs.total.get(), count);
        const state before = state_before(number, id, own, count);
        position = fold.count(before);
        carry = fold.join(seed, before);
      } else {
        const slot<element> before = earlier.before(number, id, runs.total, combiner<Fold>{fold});
        if (earlier.has_before(number)) fold.add(carry, before.get());
      }
      const unsigned stored = fits(position, count) ? count : 0;
      scan_run(staged, stored, id, runs, carry);
      staged.store(output, position, stored, id);
    }
  }

  /// With a filter. `own` stands for this tile's `count` elements.
  [[nodiscard]] state state_before(unsigned number, unsigned id, const state& own,
                                   unsigned count) const {
    slot<state> posted;
    posted.set(own);
    const slot<state> found = earlier.before(number, id, posted, joiner<Fold>{fold});
    const state before = earlier.has_before(number) ? found.get() : fold.empty();
    if (id == 0 && number == earlier.tiles - 1) *length.data() = fold.count(before) + count;
    return before;
  }

  [[nodiscard]] bool fits(std::size_t position, unsigned count) const {
    return earlier.gives_results && position + count <= room;
  }

  void scan_run(staged_tile<element, tile>& staged, unsigned count, unsigned id,
                const scanned<element>& runs, state running) const {
    const unsigned start = id * tile::per_item;
    if (id != 0 && start < count) fold.add(running, runs.before.get());
    CLK_EACH_ROW
    for (unsigned k = 0; k < tile::per_item; ++k) {
      if (start + k < count) {
        slot<element> current = staged.elements[start + k];
        detail::scan_step<Kind>(fold, running, current);
        staged.elements[start + k] = current;
      }
    }
    warp_barrier();  // a warp stores the runs of its own items
  }
};

/// Gives the number of results, and stores all of them if there is `room`.
template <scan_kind Kind, class P, class Fold, class Output>
std::size_t scan_in_tiles(const P& pipeline, const Fold& fold, const typename Fold::state& seed,
                          const Output& output, std::size_t room) {
  using kernel = scan_tiles<Kind, P, Fold, Output>;
  const auto length = buffer_access::for_host<std::size_t>(P::filtered ? 1 : 0);
  kernel::chain::launch_over(
      kernel::tile::covering(pipeline.size()), [&](const auto& earlier, const groups<1>& shape) {
        const kernel tiles{pipeline, fold, seed, output, room, length, earlier};
        const launch_request request = detail::request_for(nullptr, shape, tiles);
        P::filtered ? submit_for_host(request) : submit(request);
      });
  return P::filtered ? length.read()[0] : pipeline.size();
}

/// `try_tiles` for a scan of `size` positions by `Kernel`.
template <class Kernel, class Launch>
bool try_look_back(std::size_t size, const Launch& launch) {
  return Kernel::tile::covering(size) <= Kernel::chain::most_tiles && try_tiles(launch);
}

template <class T>
struct store_in {
  buffer<T> results;

  void operator()(std::size_t position, const T& value) const { results.data()[position] = value; }
};

template <scan_kind Kind, class P, class Fold, class Output>
void scan_in_chunks(const P& pipeline, const Fold& fold, const folded_parts<Fold>& folded,
                    const typename Fold::state& seed, const Output& output) {
  using T = typename Fold::element;
  const auto chunks = groups(folded.split.parts, 1);
  if constexpr (scans_in_vectors<Fold> && std::is_same_v<Output, store_in<T>>) {
    using kernel = scan_numbers<(Kind == scan_kind::exclusive), P, T>;
    clk::parallel_for(chunks, kernel{pipeline, folded.split, folded.states, seed, output.results,
                                     streams_result(output.results.size_bytes())});
  } else {
    clk::parallel_for(chunks, scan_chunks<Kind, P, Fold, Output>{pipeline, fold, folded.split,
                                                                 folded.states, seed, output});
  }
}

/// Scans into `output_for(room)`, which has room for at least so many results, and gives their
/// number. `seed` is the state before the first element.
template <scan_kind Kind, class P, class Fold, class OutputFor>
std::size_t scan_into_room(const P& pipeline, const Fold& fold, const typename Fold::state& seed,
                           std::size_t element_size, const OutputFor& output_for) {
  std::size_t count = pipeline.size();
  if (count == 0) return 0;
  if constexpr (tile_of<typename Fold::element>::fits) {
    const auto write = [&](std::size_t room) {
      return detail::scan_in_tiles<Kind>(pipeline, fold, seed, output_for(room), room);
    };
    const auto in_tiles = [&] {
      count = P::filtered ? write_unknown_length(count, element_size, write) : write(count);
    };
    using kernel = scan_tiles<Kind, P, Fold, decltype(output_for(count))>;
    if (try_look_back<kernel>(count, in_tiles)) return count;
  }
  const folded_parts<Fold> folded = detail::fold_in_chunks(pipeline, fold);
  if constexpr (P::filtered) count = fold.count(folded.total(fold));
  if (count != 0) detail::scan_in_chunks<Kind>(pipeline, fold, folded, seed, output_for(count));
  return count;
}

/// For an output that has room for all results. Without a filter, it may store over the input of
/// the same position. With one, it may be called more than once for a position.
template <scan_kind Kind, class P, class Fold, class Output>
std::size_t scan_into(const P& pipeline, const Fold& fold, const typename Fold::state& seed,
                      const Output& output) {
  return detail::scan_into_room<Kind>(pipeline, fold, seed, 0, [&](std::size_t) { return output; });
}

template <scan_kind Kind, class P, class Fold>
buffer<typename Fold::element> scan_to_buffer(const P& pipeline, const Fold& fold,
                                              const typename Fold::state& seed) {
  using element = typename Fold::element;
  buffer<element> results;
  const std::size_t count =
      detail::scan_into_room<Kind>(pipeline, fold, seed, sizeof(element), [&](std::size_t room) {
        results = {room, uninitialized};
        return store_in<element>{results};
      });
  return detail::trimmed(results, count);
}

}  // namespace clk::detail
