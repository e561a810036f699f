// Folds each part of a pipeline to one state: all of a reduction, and the first pass of a CPU's
// scan.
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
  static constexpr unsigned block_size = 2048 / smaller(sizeof(element), 4);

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
  using largest = large_tile<element, P::filtered>;
  using tile = tile_shape<largest::items, smaller(largest::per_item, reads_many<P> ? 7 : 31)>;

  P pipeline;
  Fold fold;
  partition split;
  buffer<state> states;

  void operator()(item<1> it) const {
    const group_member self{static_cast<unsigned>(it.local_id()), tile::items};
    const std::size_t end = split.end(it.group_id());

    CLK_LOCAL staged_tile<element, tile> staged;
    state total = fold.empty();
    for (std::size_t first = split.begin(it.group_id()); first < end; first += tile::size) {
      const auto count = static_cast<unsigned>(smaller(end - first, tile::size));
      const unsigned present = staged.load(pipeline, first, count, self.id);
      const scanned<element> runs = staged.scan_runs(present, self.id, combiner<Fold>{fold});
      if (present != 0) fold.add(total, runs.total.get(), present);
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

/// `make_kernel(split, states)` gives each part's group its work.
template <class Tile, class Fold, class MakeKernel>
typename Fold::state join_tiled_parts(std::size_t size, const Fold& fold, parts_per_unit parts,
                                      lane* queue, const MakeKernel& make_kernel) {
  using state = typename Fold::state;
  const partition split = split_into_tiles(size, Tile::size, parts, queue);
  const auto states = queue == nullptr ? buffer_access::for_host<state>(split.parts)
                                       : buffer<state>(split.parts, uninitialized);
  detail::launch_parts(split, Tile::items, parts, make_kernel(split, states), queue);
  return detail::join_all(fold, states.read());
}

template <class P, class Fold>
typename Fold::state fold_in_tiles(const P& pipeline, const Fold& fold, lane* queue) {
  using states = buffer<typename Fold::state>;
  if constexpr (Fold::additive) {
    using kernel = sum_tiles<P, Fold>;
    return detail::join_tiled_parts<typename kernel::tile>(
        pipeline.size(), fold, parts_per_unit::summed_by_host, queue,
        [&](const partition& split, const states& to) {
          return kernel{pipeline, fold, split.size, to};
        });
  } else {
    using kernel = fold_tiles<P, Fold>;
    return detail::join_tiled_parts<typename kernel::tile>(
        pipeline.size(), fold, parts_per_unit::read_by_host, queue,
        [&](const partition& split, const states& to) {
          return kernel{pipeline, fold, split, to};
        });
  }
}

/// False if the device, or the size of an element, calls for chunks.
template <class P, class Fold>
bool try_fold_in_tiles([[maybe_unused]] const P& pipeline, [[maybe_unused]] const Fold& fold,
                       [[maybe_unused]] typename Fold::state& total, [[maybe_unused]] lane* queue) {
  if constexpr (Fold::additive || tile_of<typename Fold::element>::fits) {
    return try_tiles([&] { total = detail::fold_in_tiles(pipeline, fold, queue); }, queue);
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
