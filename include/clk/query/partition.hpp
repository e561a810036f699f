// How an algorithm shares out its input.
//
// Each work-group takes one contiguous part, so results come out in order and depend only on the
// size and the device. On a CPU the group is a single item that walks its part as a plain loop, a
// "chunk". On a GPU the group walks it in "tiles", with neighbouring items reading neighbouring
// elements.
#pragma once

#include <clk/buffer.hpp>
#include <clk/detail/slot.hpp>
#include <clk/error.hpp>
#include <clk/groups.hpp>
#include <clk/query/pipeline.hpp>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

// The first is for a loop over an item's rows, whose arrays then stay in a GPU's registers. The
// second is for a loop whose copies would only take longer to build.
#ifdef __CLKC__
#define CLK_EACH_ROW _Pragma("unroll")
#define CLK_ROLLED _Pragma("unroll 1")
#else
#define CLK_EACH_ROW
#define CLK_ROLLED
#endif

namespace clk::detail {

template <class T>
constexpr T smaller(T a, std::type_identity_t<T> b) {
  return b < a ? b : a;
}

struct partition {
  std::size_t size;
  std::size_t part_size;  // small enough to count in 32 bits
  std::size_t parts;

  [[nodiscard]] std::size_t begin(std::size_t part) const { return part * part_size; }
  [[nodiscard]] std::size_t end(std::size_t part) const {
    return begin(part) + smaller(part_size, size - begin(part));
  }
};

// A `queue` is null for the default queue of the current device.

/// Whether the device gets the tiled algorithms. `CLK_ALGORITHMS` overrides the choice.
bool use_tiles(lane* queue = nullptr);

/// Calls `launch` if the device gets the tiled algorithms. False if it does not, or if its driver
/// allows one of these kernels too few work-items, which it tells only once it has built them.
template <class Launch>
bool try_tiles(const Launch& launch, lane* queue = nullptr) {
  if (!use_tiles(queue)) return false;
#ifdef __cpp_exceptions
  try {
    launch();
    return true;
  } catch (const group_too_large&) {
    return false;
  }
#else
  launch();
  return true;
#endif
}

/// More parts keep a GPU evenly busy to the end, but each leaves a result to be dealt with.
enum class parts_per_unit {
  summed_by_host = 4,
  read_by_host = 8,
  sorting_keys = 48,
  sorting_pairs = 384,
};

partition split_into_chunks(std::size_t size, lane* queue = nullptr);
partition split_into_tiles(std::size_t size, std::size_t tile_size, parts_per_unit parts,
                           lane* queue = nullptr);

/// Gives each part a group of `items`. The caller reads the results of those meant for the host at
/// once.
template <class Kernel>
void launch_parts(const partition& split, unsigned items, parts_per_unit use, const Kernel& kernel,
                  lane* queue = nullptr) {
  launch_request request = detail::request_for(queue, groups(split.parts * items, items), kernel);
  if constexpr (requires { kernel.pipeline.box; }) request.shape.space = kernel.pipeline.box;
  const bool is_for_host =
      use == parts_per_unit::summed_by_host || use == parts_per_unit::read_by_host;
  is_for_host ? submit_for_host(request) : submit(request);
}

/// The length of a search's wave that follows `done` positions; at most 2^31.
std::size_t next_wave_size(std::size_t done, bool in_host_memory);

/// Whether the current device should store a result of this size past its cache.
bool streams_result(std::size_t bytes);

/// How many of a histogram's bins a group keeps in local memory; at least 1.
std::size_t local_bin_count(std::size_t bins, const partition& split);

/// Asks for the `count` elements that a chunk will reach a few pages after `first`. A core's own
/// prefetcher stops at the end of each page.
template <class P>
void prefetch_block([[maybe_unused]] const P& pipeline, [[maybe_unused]] std::size_t first,
                    [[maybe_unused]] std::size_t count) {
#ifdef __CLKC__
  if constexpr (std::is_reference_v<decltype(pipeline.read(0))>) {
    constexpr std::size_t bytes = sizeof(pipeline.read(0));
    constexpr std::size_t ahead = (8 << 10) / bytes;
    if (bytes > 16 || first + ahead + count > pipeline.size()) return;
    for (std::size_t i = 0; i < count; i += 64 / smaller(bytes, 64))
      cl::clk_prefetch(std::addressof(pipeline.read(first + ahead + i)));
  }
#endif
}

template <unsigned Items, unsigned PerItem>
struct tile_shape {
  static constexpr unsigned items = Items;
  static constexpr unsigned per_item = PerItem;
  static constexpr unsigned size = Items * PerItem;

  /// How many tiles cover `count` positions.
  static constexpr std::size_t covering(std::size_t count) {
    return count / size + (count % size != 0 ? 1 : 0);
  }
};

/// How many elements of `size` bytes an item takes: at most `most`, in at most `bytes` unless it is
/// one. An odd count keeps runs of that length out of each other's memory banks.
constexpr unsigned odd_run(std::size_t size, std::size_t bytes, unsigned most) {
  const auto fitting = static_cast<unsigned>(smaller(bytes / size, most));
  return fitting == 0 ? 1 : (fitting - 1) | 1;
}

/// A tile of `T`s that fills at most 20 KiB of local memory.
template <class T>
struct tile_of {
  static constexpr bool fits = sizeof(T) <= 512;
  static constexpr unsigned items = sizeof(T) <= 64    ? 256
                                    : sizeof(T) <= 128 ? 128
                                    : sizeof(T) <= 256 ? 64
                                                       : 32;
  static constexpr unsigned per_item = odd_run(sizeof(T), sizeof(T) <= 8 ? 60 : 80, 15);
  static constexpr unsigned size = items * per_item;
};

/// Whether each of a pipeline's elements takes several loads, so that a tile needs fewer elements.
template <class P>
concept reads_many = requires { requires P::reads_many; };

/// How many neighbouring elements of a pipeline one wide load can fetch.
template <class P>
inline constexpr unsigned per_load = sizeof(decltype(std::declval<P>().read(0))) <= 4   ? 4
                                     : sizeof(decltype(std::declval<P>().read(0))) <= 8 ? 2
                                                                                        : 1;

/// Visits this item's share of the `count` positions from `first`, and calls `sink(row, element)`
/// for the element at `first + row * Tile::items + id`. With a longer `Run`, each item takes that
/// many neighbours at a time, which one wide load can fetch.
template <class Tile, unsigned Run = 1, class P, class Sink>
void visit_tile(const P& pipeline, std::size_t first, unsigned count, unsigned id,
                const Sink& sink) {
  using raw = std::remove_cvref_t<decltype(pipeline.read(0))>;
  const std::size_t own_first = first + std::size_t{id} * Run;
  const auto offset = [](unsigned row) { return row / Run * Run * Tile::items + row % Run; };

  if constexpr (plain_data<raw> && sizeof(raw) <= 16) {
    // Memory is only kept busy if all loads start before any branch of the stages.
    if (count == Tile::size) {
      slot<raw> loaded[Tile::per_item];
      CLK_EACH_ROW
      for (unsigned row = 0; row < Tile::per_item; ++row) {
        loaded[row].set(pipeline.read(own_first + offset(row)));
      }
      CLK_EACH_ROW
      for (unsigned row = 0; row < Tile::per_item; ++row) {
        pipeline.feed(own_first + offset(row), loaded[row].get(),
                      [&](const auto& element) { sink(row, element); });
      }
      return;
    }
  }
  for (unsigned row = 0; offset(row) + id * Run < count; ++row) {
    detail::visit_element(pipeline, own_first + offset(row),
                          [&](const auto& element) { sink(row, element); });
  }
}

}  // namespace clk::detail
