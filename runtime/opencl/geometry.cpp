#include "opencl/geometry.hpp"

#include <algorithm>
#include <bit>

#include "support/arithmetic.hpp"

namespace clk::detail::opencl {
namespace {

/// About as many work-items as a GPU's compute unit holds at once.
constexpr std::uint64_t resident_items = 2048;

/// As many as can each keep a cache line of a few ranges in an NVIDIA compute unit's first cache.
constexpr std::uint64_t resident_row_walkers = 896;
constexpr std::uint64_t row_walkers_group = 128;

/// Many more than one, because indexes can differ in cost.
constexpr std::uint64_t chunks_per_core = 64;

/// Enough to keep a few vectors in flight.
constexpr std::uint64_t fewest_lanes = 32;

/// Of a kernel that crosses rows. Rows that are a power of two apart compete for about this many
/// places in a CPU's cache, and a GPU fetches memory in pieces of as many floats.
constexpr std::uint64_t crossing_tile_width = 8;

/// One item per group, each with a contiguous chunk.
geometry cpu_geometry(const workload& work, const box& part, item_shape items) {
  const int rank = work.shape.rank;
  std::uint64_t chunks = work.target.compute_units * chunks_per_core;
  if (work.traits.light) chunks = std::clamp<std::uint64_t>(part.volume() / 8192, 1, chunks / 4);
  geometry result;
  for (int d = 0; d < rank; ++d) {
    const std::uint64_t pieces = std::min(chunks, part.length(d));
    result.per_item[d] = divide_up(part.length(d), pieces);
    chunks = divide_up(chunks, pieces);
  }
  std::uint64_t& run = result.per_item[rank - 1];
  if (run > 512 && run < part.length(rank - 1)) run = next_multiple(run, 64);  // whole vectors
  if (items == item_shape::lockstep_chunk) run = next_multiple(run, fewest_lanes);
  return result;
}

/// A chunk is a tile, whose cache lines last until its next rows have used them up.
geometry cpu_tile_geometry(const workload& work, const box& part) {
  constexpr std::uint64_t tallest = 256;
  const int last = work.shape.rank - 1;
  geometry result;
  result.per_item[last] = crossing_tile_width;
  const std::uint64_t strips =
      divide_up(part.volume() / part.length(last - 1), result.per_item[last]);
  const std::uint64_t cuts = divide_up(work.target.compute_units * chunks_per_core, strips);
  result.per_item[last - 1] = std::min(divide_up(part.length(last - 1), cuts), tallest);
  return result;
}

geometry strided_geometry(const device& target, const box& part) {
  return {
      .group = {row_walkers_group, 1, 1},
      .per_item = {divide_up(part.length(0), target.compute_units * resident_row_walkers), 1, 1}};
}

std::uint64_t index_count(const launch_shape& shape) { return box{.end = shape.extent}.volume(); }

/// Chunks are faster without loops, or where each item reads much of its own.
bool suits_vectors_of_items(const workload& work) {
  const std::uint64_t indexes = index_count(work.shape);
  return work.target.has(quirk::vectorises_items) && work.traits.has_vector_loops &&
         indexes >= gpu_group_size * work.target.compute_units &&
         work.lengths.longest_read / 4 < indexes;
}

bool suits_lockstep(const workload& work) {
  return work.traits.has_lockstep && !can_fault(work.traits, work.proved) &&
         work.shape.extent[work.shape.rank - 1] >= fewest_lanes &&
         index_count(work.shape) >= fewest_lanes * work.target.compute_units;
}

/// Shorter rows share their cache lines with neighbouring items.
bool walks_long_rows(const workload& work) {
  constexpr std::uint64_t shortest_long_row = 8;
  return work.traits.walks_rows && work.shape.rank == 1 &&
         work.lengths.longest_read / shortest_long_row >= index_count(work.shape);
}

/// Wide tiles read whole cache lines. In narrow ones, neighbours more often take the same branch,
/// which counts for more in a long kernel that has little to read.
std::uint64_t tile_width(const workload& work) {
  if (work.traits.crosses_rows) return crossing_tile_width;
  if (work.traits.light) return 64;
  return work.lengths.longest_read < index_count(work.shape) / 16 ? 16 : 32;
}

/// Groups are powers of two, so there are few sizes for a driver to specialise for.
geometry gpu_geometry(const workload& work, const box& part, item_shape items,
                      std::size_t max_group_size) {
  const device& target = work.target;
  const int rank = work.shape.rank;
  geometry result;
  if (items != item_shape::one_index) result.per_item[0] = 4;

  // Smaller groups spread a small launch over more compute units.
  const bool is_small =
      items == item_shape::one_index && part.volume() < target.compute_units * 2 * gpu_group_size;
  std::uint64_t room = std::min(is_small ? 64 : gpu_group_size, std::bit_floor(max_group_size));
  for (int d = rank - 1; d >= 0; --d) {
    const int axis = rank - 1 - d;
    std::uint64_t size = std::min(room, std::bit_floor(target.max_group_extent[axis]));
    if (rank > 1) {
      const std::uint64_t needed = divide_up(part.length(d), result.per_item[d]);
      size = std::min(size, std::bit_ceil(std::min(needed, room)));
      // A tile shares more neighbours than a strip, and wastes less at the end of each row.
      if (axis == 0 && part.volume() / part.length(d) >= 4) size = std::min(size, tile_width(work));
    }
    result.group[d] = size;
    room /= size;
    // GPUs count at most 65535 groups on their slower axes, and some lose indexes near 2^31.
    result.per_enqueue[d] = result.per_item[d] * (axis == 0 ? 1 << 30 : 65535 * size);
  }
  return result;
}

}  // namespace

item_shape choose_item_shape(const workload& work, std::size_t max_group_size) {
  const auto& [target, traits, shape, lengths, proved] = work;
  if (shape.has_groups) return item_shape::one_index;
  if (suits_vectors_of_items(work)) return item_shape::one_index;
  if (target.is_cpu) return suits_lockstep(work) ? item_shape::lockstep_chunk : item_shape::chunk;
  if (target.has(quirk::is_simulator) || target.has(quirk::cuts_loops_short) ||
      index_count(shape) < 4 * resident_items * target.compute_units) {
    return item_shape::one_index;
  }
  const std::size_t widest_group = std::min(max_group_size, target.max_group_extent[0]);
  if (walks_long_rows(work) && widest_group >= row_walkers_group) return item_shape::strided;
  if (!traits.light) return item_shape::one_index;
  if (shape.rank > 1) return shape.extent[0] >= 16 ? item_shape::four_rows : item_shape::one_index;
  return widest_group >= gpu_group_size ? item_shape::four_across_group : item_shape::one_index;
}

bool has_narrow_indexes(const workload& work) {
  return std::max(std::ranges::max(work.shape.extent), work.lengths.longest) <
         (std::uint64_t{1} << 31) - 4 * gpu_group_size;
}

bool suits_streams(const workload& work, const output_layout& outputs) {
  constexpr std::uint64_t shortest_row_bytes = 2048;  // each end of a row is part of a cache line
  // Intel's runtime cannot tell two staged outputs apart, and would not vectorise the block.
  if (work.target.has(quirk::vectorises_items) && outputs.count > 1) return false;
  const int last = work.shape.rank - 1;
  return work.traits.light && !work.traits.crosses_rows && outputs.are_exact &&
         outputs.first.strides[last] == 1 &&
         work.shape.extent[last] * outputs.bytes_per_item >= shortest_row_bytes &&
         work.target.streams(index_count(work.shape) * outputs.bytes_per_item);
}

geometry choose_geometry(const workload& work, const box& part, item_shape items,
                         std::size_t max_group_size) {
  if (work.shape.has_groups) return {.group = work.shape.group_extent};
  if (items == item_shape::chunk && work.traits.crosses_rows) return cpu_tile_geometry(work, part);
  if (items == item_shape::chunk || items == item_shape::lockstep_chunk)
    return cpu_geometry(work, part, items);
  if (items == item_shape::strided) return strided_geometry(work.target, part);
  return gpu_geometry(work, part, items, max_group_size);
}

}  // namespace clk::detail::opencl
