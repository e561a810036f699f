// Folds each part of a pipeline to one state: all of a reduction, and the first pass of a scan.
//
// There are at most a few thousand parts, so the host joins their states when it wants the total,
// which costs less than another launch. Nothing is atomic, so results repeat exactly.
#pragma once

#include <clk/buffer.hpp>
#include <clk/groups.hpp>
#include <clk/query/folds.hpp>
#include <clk/query/partition.hpp>
#include <clk/query/staged_tile.hpp>
#include <clk/query/sum_kernels.hpp>
#include <cstddef>
#include <type_traits>

namespace clk::detail {

/// Gives one part its state, from `kernel.fold_block(first, count)` of each of its blocks.
template <class Kernel>
void fold_blocks(const Kernel& kernel, std::size_t part) {
  const std::size_t end = kernel.split.end(part);
  typename Kernel::state total = kernel.fold.empty();
  for (std::size_t first = kernel.split.begin(part); first < end; first += Kernel::block_size)
    total =
        kernel.fold.join(total, kernel.fold_block(first, smaller(end - first, Kernel::block_size)));
  kernel.states.data()[part] = total;
}

template <class P, class Fold>
struct fold_chunks {
  using state = typename Fold::state;
  using element = typename Fold::element;
  static constexpr unsigned block_size = 512;

  P pipeline;
  Fold fold;
  partition split;
  buffer<state> states;

  void operator()(item<1> it) const { detail::fold_blocks(*this, it.group_id()); }

  [[nodiscard]] state fold_block(std::size_t first, std::size_t count) const {
    detail::prefetch_block(pipeline, first, block_size);
    if constexpr (!P::filtered) {
      // With no test for emptiness in the loop, a driver can vectorise the operators that it knows.
      slot<element> joined;
      joined.set(static_cast<element>(pipeline.at(first)));
      for (std::size_t i = 1; i < count; ++i) {
        joined.set(fold.combine(joined.get(), static_cast<element>(pipeline.at(first + i))));
      }
      return {count, joined};
    } else {
      state block = fold.empty();
      for (std::size_t i = 0; i < count; ++i) {
        detail::visit_element(pipeline, first + i, [&](const auto& value) {
          fold.add(block, static_cast<element>(value));
        });
      }
      return block;
    }
  }
};

template <class P, class Fold>
struct fold_tiles {
  using state = typename Fold::state;
  using element = typename Fold::element;
  using tile = tile_of<element>;

  P pipeline;
  Fold fold;
  partition split;
  buffer<state> states;

  void operator()(item<1> it) const {
    const group_member self{static_cast<unsigned>(it.local_id()), tile::items};
    const std::size_t end = split.end(it.group_id());

    // A sum is joined across the group once at the end; any other fold after every tile.
    state total = fold.empty();
    for (std::size_t first = split.begin(it.group_id()); first < end; first += tile::size) {
      const auto count = static_cast<unsigned>(smaller(end - first, tile::size));
      if constexpr (Fold::additive) {
        typename Fold::partial sum = Fold::zero;
        detail::visit_tile<tile>(pipeline, first, count, self.id,
                                 [&](unsigned, const auto& value) { sum += fold.term(value); });
        total = fold.join(total, fold.widen(sum));
      } else {
        CLK_LOCAL staged_tile<element> staged;
        const unsigned present = staged.load(pipeline, first, count, self.id);
        const scanned<element> runs = staged.scan_runs(present, self.id, combiner<Fold>{fold});
        if (present != 0) fold.add(total, runs.total.get(), present);
      }
    }
    if constexpr (Fold::additive) {
      total = detail::group_scan(self, total, joiner<Fold>{fold}).total.get();
    }
    if (self.id == 0) states.data()[it.group_id()] = total;
  }
};

template <class Fold>
struct folded_parts {
  partition split;
  buffer<typename Fold::state> states;

  /// Waits for the device.
  [[nodiscard]] typename Fold::state total(const Fold& fold) const {
    return detail::join_all(fold, states.read());
  }
};

template <class P, class Fold>
folded_parts<Fold> fold_in_chunks(const P& pipeline, const Fold& fold) {
  const partition split = split_into_chunks(pipeline.size());
  const buffer<typename Fold::state> states(split.parts, uninitialized);
  using kernel = std::conditional_t<Fold::additive, sum_chunks<P, Fold>, fold_chunks<P, Fold>>;
  clk::parallel_for(groups(split.parts, 1), kernel{pipeline, fold, split, states});
  return {split, states};
}

template <class P, class Fold>
folded_parts<Fold> fold_in_tiles(const P& pipeline, const Fold& fold, parts_per_unit parts,
                                 lane* queue = nullptr) {
  using tile = tile_of<typename Fold::element>;
  const partition split = split_into_tiles(pipeline.size(), tile::size, parts, queue);
  const buffer<typename Fold::state> states(split.parts, uninitialized);
  detail::launch_parts(split, tile::items, parts,
                       fold_tiles<P, Fold>{pipeline, fold, split, states}, queue);
  return {split, states};
}

template <class P, class Fold>
typename Fold::state sum_in_tiles(const P& pipeline, const Fold& fold, lane* queue) {
  using kernel = sum_tiles<P, Fold>;
  constexpr parts_per_unit parts = parts_per_unit::summed_by_host;
  const partition split = split_into_tiles(pipeline.size(), kernel::tile::size, parts, queue);
  using state = typename Fold::state;
  const auto states = queue == nullptr ? buffer_access::for_host<state>(split.parts)
                                       : buffer<state>(split.parts, uninitialized);
  detail::launch_parts(split, kernel::tile::items, parts,
                       kernel{pipeline, fold, split.size, states}, queue);
  return detail::join_all(fold, states.read());
}

/// False if the device, or the size of an element, calls for chunks.
template <class P, class Fold>
bool try_fold_in_tiles([[maybe_unused]] const P& pipeline, [[maybe_unused]] const Fold& fold,
                       [[maybe_unused]] typename Fold::state& total, [[maybe_unused]] lane* queue) {
  if constexpr (Fold::additive) {
    return try_tiles([&] { total = detail::sum_in_tiles(pipeline, fold, queue); }, queue);
  } else if constexpr (tile_of<typename Fold::element>::fits) {
    const auto in_tiles = [&] {
      total =
          detail::fold_in_tiles(pipeline, fold, parts_per_unit::read_by_host, queue).total(fold);
    };
    return try_tiles(in_tiles, queue);
  } else {
    return false;
  }
}

template <class P, class Fold>
typename Fold::state fold_all(const P& pipeline, const Fold& fold) {
  typename Fold::state total = fold.empty();
  if (detail::try_fold_in_tiles(pipeline, fold, total, nullptr)) return total;
  return detail::fold_in_chunks(pipeline, fold).total(fold);
}

}  // namespace clk::detail
