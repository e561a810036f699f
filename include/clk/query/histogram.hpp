// The end that counts how often each integer occurs.
//
// Each group counts its part in local memory, then adds those counts to the result. A chunk's group
// is one item, so it needs no atomics there. Bins that do not fit go straight to the result.
#pragma once

#include <bit>
#include <clk/atomic.hpp>
#include <clk/buffer.hpp>
#include <clk/error.hpp>
#include <clk/groups.hpp>
#include <clk/query/partition.hpp>
#include <clk/query/results.hpp>
#include <clk/query/steps.hpp>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

namespace clk {
namespace detail {

/// If every value of the type `HasBin`, it cannot fail, and a wait need not ask whether it did.
template <class P, bool Tiled, bool HasBin>
struct count_bins {
  using tile = tile_shape<256, 16>;
  static constexpr unsigned items = Tiled ? tile::items : 1;

  P pipeline;
  partition split;
  local_buffer<std::uint32_t> local_counts;
  buffer<std::uint64_t> counts;

  void operator()(item<1> it) const {
    const auto id = static_cast<unsigned>(it.local_id());
    const std::size_t end = split.end(it.group_id());
    std::uint32_t* const own = local_counts.data();
    for (std::size_t bin = id; bin < local_counts.size(); bin += items) own[bin] = 0;

    // Reported once at the end, which keeps the loop tight.
    bool out_of_range = false;
    const auto count_one = [&](const auto& value) {
      const auto bin = static_cast<std::size_t>(+value);  // negative values become huge
      if (HasBin || bin < local_counts.size()) {
        if constexpr (Tiled) {
          atomic_ref(own[bin]).fetch_add(1);
        } else {
          ++own[bin];
        }
      } else if (bin < counts.size()) {
        add_to_result(bin, 1);
      } else {
        out_of_range = true;
      }
    };
    if constexpr (Tiled) {
      local_barrier();
      for (std::size_t first = split.begin(it.group_id()); first < end; first += tile::size) {
        const auto count = static_cast<unsigned>(smaller(end - first, tile::size));
        detail::visit_tile<tile, per_load<P>>(
            pipeline, first, count, id, [&](unsigned, const auto& value) { count_one(value); });
      }
      local_barrier();
    } else {
      for (std::size_t i = split.begin(it.group_id()); i < end; ++i) {
        detail::visit_element(pipeline, i, count_one);
      }
    }

    for (std::size_t bin = id; bin < local_counts.size(); bin += items) {
      if (own[bin] != 0) add_to_result(bin, own[bin]);
    }
    if constexpr (!HasBin) {
      if (out_of_range) CLK_THROW("clk::histogram met a value outside [0, bins)");
    }
  }

  /// Adds to each half of the count by itself, since some devices have no 64-bit atomics.
  void add_to_result(std::size_t bin, std::uint32_t count) const {
    static_assert(std::endian::native == std::endian::little);
    auto* const halves = reinterpret_cast<std::uint32_t*>(counts.data() + bin);
    if (split.size <= UINT32_MAX) {
      atomic_ref(halves[0]).fetch_add(count);  // a GPU need not wait for a result that is unused
    } else if (atomic_ref(halves[0]).fetch_add(count) > UINT32_MAX - count) {
      atomic_ref(halves[1]).fetch_add(1);
    }
  }
};

template <bool Tiled, bool HasBin = false, class P>
void launch_count_bins(const P& pipeline, const buffer<std::uint64_t>& counts) {
  using kernel = count_bins<P, Tiled, HasBin>;
  const partition split =
      Tiled ? split_into_tiles(pipeline.size(), kernel::tile::size, parts_per_unit::summed_by_host)
            : split_into_chunks(pipeline.size());
  const local_buffer<std::uint32_t> local_counts(local_bin_count(counts.size(), split));
  clk::parallel_for(groups(split.parts * kernel::items, kernel::items),
                    kernel{pipeline, split, local_counts, counts});
}

struct histogram_end : query_end {
  std::size_t bins;

  template <class P>
  [[nodiscard]] auto apply(const P& pipeline) const {
    constexpr bool valid = std::is_integral_v<typename P::value_type>;
    static_assert(valid,
                  "clk::histogram counts integers: turn each element into the number of its bin "
                  "with clk::transform");
    if constexpr (valid) {
      auto counts =
          use_tiles() ? zeroed_by_kernel<std::uint64_t>(bins) : buffer<std::uint64_t>(bins);
      const auto in_tiles = [&] {
        using T = typename P::value_type;
        constexpr bool is_byte = std::is_unsigned_v<T> && sizeof(T) == 1;
        bins >= 256 ? launch_count_bins<true, is_byte>(pipeline, counts)
                    : launch_count_bins<true>(pipeline, counts);
      };
      if (!try_tiles(in_tiles)) launch_count_bins<false>(pipeline, counts);
      return counts;
    } else {
      return mistake{};
    }
  }
};

}  // namespace detail

/// A `buffer<std::uint64_t>` that counts each integer in [0, bins). Any other value is an error.
template <std::integral Count>
detail::histogram_end histogram(Count bins) {
  if (bins < 1) CLK_THROW("clk::histogram needs at least 1 bin, not " + std::to_string(bins));
  return {{}, static_cast<std::size_t>(bins)};
}

}  // namespace clk
