// The second pass of a scan, and of anything else that must know where its output goes.
//
// The first pass has folded each part. Here a group joins the states of the parts before its own,
// then runs the pipeline again and hands each result to `output(position, result)`. Reading the
// source twice costs half as much again as a single pass, but no group ever waits for another,
// which OpenCL does not allow for, and floating-point results repeat exactly.
#pragma once

#include <clk/buffer.hpp>
#include <clk/groups.hpp>
#include <clk/query/fold_parts.hpp>
#include <clk/query/scan_numbers.hpp>
#include <cstddef>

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
#pragma GCC unroll 4  // or counting costs as much as adding
      for (std::size_t i = split.begin(part); i < end; ++i) {
        slot<element> current;
        current.set(static_cast<element>(pipeline.at(i)));
        detail::scan_step<Kind>(fold, running, current);
        output(i, current.get());
      }
    } else {
      std::size_t position = fold.count(before);
      const std::size_t limit = position + fold.count(states.data()[part]);
      for (std::size_t i = split.begin(part); i < end && position < limit; ++i) {
        position += write_if_present(i, position, running);
      }
    }
  }

  /// Gives the number of results that position `i` added, 0 or 1.
  std::size_t write_if_present(std::size_t i, std::size_t position, state& running) const {
    // A store that the next one overwrites is cheaper than a mispredicted branch.
    constexpr bool always_store = Kind == scan_kind::compact && sizeof(element) <= 16;
    slot<element> current{};
    std::size_t written = 0;
    detail::visit_element(pipeline, i, [&](const auto& value) {
      current.set(static_cast<element>(value));
      detail::scan_step<Kind>(fold, running, current);
      written = 1;
    });
    if (always_store || written != 0) output(position, current.get());
    return written;
  }
};

template <scan_kind Kind, class P, class Fold, class Output>
struct scan_tiles {
  using state = typename Fold::state;
  using element = typename Fold::element;
  using tile = tile_of<element>;

  P pipeline;
  Fold fold;
  partition split;
  buffer<state> states;
  state seed;
  Output output;

  void operator()(item<1> it) const {
    CLK_LOCAL staged_tile<element> staged;
    const group_member self{static_cast<unsigned>(it.local_id()), tile::items};
    const std::size_t part = it.group_id();
    const std::size_t end = split.end(part);

    const state before = join_earlier_parts(self, part);
    [[maybe_unused]] state carry = fold.join(seed, before);
    std::size_t position = split.begin(part);
    std::size_t limit = end;
    if constexpr (P::filtered) {
      position = fold.count(before);
      limit = position + fold.count(states.data()[part]);
    }

    for (std::size_t first = split.begin(part); first < end; first += tile::size) {
      const auto positions = static_cast<unsigned>(smaller(end - first, tile::size));
      const unsigned present = staged.load(pipeline, first, positions, self.id);
      if constexpr (Kind != scan_kind::compact) scan_in_tile(staged, present, self.id, carry);
      // The limit matters only if a predicate changed its mind since the first pass.
      const auto count = static_cast<unsigned>(smaller(limit - position, present));
      staged.store(output, position, count, self.id);
      position += count;
    }
  }

  void scan_in_tile(staged_tile<element>& staged, unsigned count, unsigned id, state& carry) const {
    const scanned<element> runs = staged.scan_runs(count, id, combiner<Fold>{fold});
    const unsigned start = id * tile::per_item;
    state running = carry;
    if (id != 0 && start < count) fold.add(running, runs.before.get());
    for (unsigned k = 0; k < tile::per_item; ++k) {
      if (start + k < count) {
        slot<element> current = staged.elements[start + k];
        detail::scan_step<Kind>(fold, running, current);
        staged.elements[start + k] = current;
      }
    }
    if (count != 0) fold.add(carry, runs.total.get());
    local_barrier();
  }

  [[nodiscard]] state join_earlier_parts(group_member self, std::size_t part) const {
    const std::size_t share = (part + tile::items - 1) / tile::items;
    const std::size_t end = smaller((self.id + 1) * share, part);
    state own = fold.empty();
    for (std::size_t other = self.id * share; other < end; ++other) {
      own = fold.join(own, states.data()[other]);
    }
    return detail::group_scan(self, own, joiner<Fold>{fold}).total.get();
  }
};

/// `seed` is the state before the first element.
template <scan_kind Kind, class P, class Fold, class Output>
void scan_in_tiles(const P& pipeline, const Fold& fold, const folded_parts<Fold>& folded,
                   const typename Fold::state& seed, const Output& output) {
  using tile = tile_of<typename Fold::element>;
  clk::parallel_for(
      groups(folded.split.parts * tile::items, tile::items),
      scan_tiles<Kind, P, Fold, Output>{pipeline, fold, folded.split, folded.states, seed, output});
}

template <class T>
struct store_in {
  buffer<T> results;

  void operator()(std::size_t position, const T& value) const { results.data()[position] = value; }
};

template <scan_kind Kind, class P, class Fold, class T>
void scan_in_chunks(const P& pipeline, const Fold& fold, const folded_parts<Fold>& folded,
                    const typename Fold::state& seed, const buffer<T>& results) {
  const auto chunks = groups(folded.split.parts, 1);
  if constexpr (scans_in_vectors<Fold>) {
    using kernel = scan_numbers<(Kind == scan_kind::exclusive), P, T>;
    clk::parallel_for(chunks, kernel{pipeline, folded.split, folded.states, seed, results,
                                     streams_result(results.size() * sizeof(T))});
  } else {
    clk::parallel_for(chunks, scan_chunks<Kind, P, Fold, store_in<T>>{
                                  pipeline, fold, folded.split, folded.states, seed, {results}});
  }
}

template <scan_kind Kind, class P, class Fold>
buffer<typename Fold::element> scan_to_buffer(const P& pipeline, const Fold& fold,
                                              const typename Fold::state& seed) {
  using element = typename Fold::element;
  buffer<element> results;
  const auto allocate = [&](const folded_parts<Fold>& folded) {
    std::size_t size = pipeline.size();
    if constexpr (P::filtered) size = fold.count(folded.total(fold));
    results = {size, uninitialized};
    return size != 0;
  };
  if constexpr (tile_of<element>::fits) {
    const auto in_tiles = [&] {
      const folded_parts<Fold> folded = detail::fold_in_tiles(
          pipeline, fold,
          P::filtered ? parts_per_unit::read_by_host : parts_per_unit::read_by_device);
      if (allocate(folded))
        detail::scan_in_tiles<Kind>(pipeline, fold, folded, seed, store_in<element>{results});
    };
    if (try_tiles(in_tiles)) return results;
  }
  const folded_parts<Fold> folded = detail::fold_in_chunks(pipeline, fold);
  if (allocate(folded)) detail::scan_in_chunks<Kind>(pipeline, fold, folded, seed, results);
  return results;
}

}  // namespace clk::detail
