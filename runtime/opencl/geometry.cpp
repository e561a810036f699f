#include "opencl/geometry.hpp"

#include <algorithm>
#include <bit>

#include "support/arithmetic.hpp"

namespace clk::detail::opencl {
namespace {

/// Many more than one, because indexes can differ in cost.
constexpr std::uint64_t chunks_per_core = 64;

/// Of a kernel that crosses rows. Rows that are a power of two apart compete for about this many
/// places in a CPU's cache, and a GPU fetches memory in pieces of as many floats.
constexpr std::uint64_t crossing_tile_width = 8;

/// One item per group, each with a contiguous chunk.
geometry cpu_geometry(const workload& work, const box& part, const schedule& scheduled) {
  const int rank = work.shape.rank;
  std::uint64_t chunks = work.target.compute_units * chunks_per_core;
  if (work.traits.light) chunks = std::clamp<std::uint64_t>(part.volume() / 8192, 1, chunks / 4);
  geometry result;
  for (int d = 0; d < rank; ++d) {
    const std::uint64_t pieces = std::min(chunks, part.length(d));
    result.per_group[d] = divide_up(part.length(d), pieces);
    chunks = divide_up(chunks, pieces);
  }
  std::uint64_t& run = result.per_group[rank - 1];
  if (run > 512 && run < part.length(rank - 1)) run = next_multiple(run, 64);  // whole vectors
  for (int d = 0; d < rank; ++d)
    result.per_group[d] = next_multiple(result.per_group[d], scheduled.tile[d]);
  return result;
}

/// A chunk is a tile, whose cache lines last until its next rows have used them up.
geometry cpu_tile_geometry(const workload& work, const box& part) {
  constexpr std::uint64_t tallest = 256;
  const int last = work.shape.rank - 1;
  geometry result;
  result.per_group[last] = crossing_tile_width;
  const std::uint64_t strips =
      divide_up(part.volume() / part.length(last - 1), result.per_group[last]);
  const std::uint64_t cuts = divide_up(work.target.compute_units * chunks_per_core, strips);
  result.per_group[last - 1] = std::min(divide_up(part.length(last - 1), cuts), tallest);
  return result;
}

/// Wide tiles read whole cache lines. In narrow ones, neighbours more often take the same branch,
/// which counts for more in a long kernel that has little to read.
std::uint64_t tile_width(const workload& work) {
  if (work.traits.crosses_rows) return crossing_tile_width;
  if (work.traits.light) return 64;
  return work.lengths.longest_read < work.index_count() / 16 ? 16 : 32;
}

/// GPUs count at most 65535 groups on their slower axes, and some lose indexes near 2^31.
geometry within_device_limits(geometry result, int rank) {
  for (int d = 0; d < rank; ++d) {
    const std::uint64_t groups = d == rank - 1 ? (1 << 30) / result.group[d] : 65535;
    result.per_enqueue[d] = result.per_group[d] * groups;
  }
  return result;
}

/// Groups are powers of two, so there are few sizes for a driver to specialise for.
geometry gpu_geometry(const workload& work, const box& part, const schedule& scheduled,
                      std::size_t max_group_size) {
  const device& target = work.target;
  const int rank = work.shape.rank;
  geometry result;
  // Smaller groups spread a small launch over more compute units.
  const std::uint64_t items =
      part.volume() / (std::uint64_t{scheduled.tile[0]} * scheduled.tile[1] * scheduled.tile[2]);
  const bool is_small = items < target.compute_units * 2 * gpu_group_size;
  std::uint64_t room = std::min(is_small ? 64 : gpu_group_size, std::bit_floor(max_group_size));
  for (int d = rank - 1; d >= 0; --d) {
    const int axis = rank - 1 - d;
    std::uint64_t size = std::min(room, std::bit_floor(target.max_group_extent[axis]));
    if (rank > 1) {
      const std::uint64_t needed = divide_up(part.length(d), scheduled.tile[d]);
      size = std::min(size, std::bit_ceil(std::min(needed, room)));
      // A tile shares more neighbours than a strip, and wastes less at the end of each row.
      if (axis == 0 && part.volume() / part.length(d) >= 4) size = std::min(size, tile_width(work));
    }
    result.group[d] = size;
    result.per_group[d] = size * scheduled.tile[d];
    room /= size;
  }
  return within_device_limits(result, rank);
}

/// A group is a row of work-items, whatever the shape of its tile.
geometry tile_geometry(int rank, const schedule& scheduled) {
  geometry result;
  result.group[rank - 1] = scheduled.group_size;
  std::ranges::copy(scheduled.tile, result.per_group.begin());
  return within_device_limits(result, rank);
}

/// With as many groups as the device holds at once.
geometry split_geometry(const workload& work, const box& part, const schedule& scheduled) {
  constexpr std::uint64_t groups_of_a_unit = 8;
  geometry result = tile_geometry(work.shape.rank, scheduled);
  result.parts = std::max<std::uint64_t>(
      work.target.compute_units * groups_of_a_unit / result.tiles_in(part), 1);
  return result;
}

geometry resident_geometry(const workload& work, const box& part, const schedule& scheduled) {
  const int last = work.shape.rank - 1;
  geometry result;
  std::uint64_t room = scheduled.group_size;
  std::uint64_t groups = std::uint64_t{work.target.compute_units} * scheduled.depth;
  for (int d = last; d >= 0; --d) {
    // Few devices allow many work-items along the third axis.
    const bool takes_rest = d == std::max(last - 1, 0);
    result.group[d] = takes_rest ? room : std::min(room, std::bit_ceil(part.length(d)));
    room /= result.group[d];
    const std::uint64_t along = std::min(groups, divide_up(part.length(d), result.group[d]));
    result.per_group[d] = divide_up(part.length(d), along);
    groups /= along;
  }
  return result;
}

}  // namespace

bool has_narrow_indexes(const workload& work) {
  constexpr std::uint64_t widest_tile = 1 << 16;
  return std::max(std::ranges::max(work.shape.extent), work.lengths.longest) <
         (std::uint64_t{1} << 31) - widest_tile;
}

geometry choose_geometry(const workload& work, const box& part, const schedule* scheduled,
                         std::size_t max_group_size) {
  static constexpr schedule one_index;
  if (work.shape.has_groups) return {work.shape.group_extent, work.shape.group_extent};
  const schedule& chosen = scheduled != nullptr ? *scheduled : one_index;
  switch (chosen.layout) {
    case grid::chunks:
      return work.traits.crosses_rows && chosen.tile[work.shape.rank - 1] == 1
                 ? cpu_tile_geometry(work, part)
                 : cpu_geometry(work, part, chosen);
    case grid::groups:
      return tile_geometry(work.shape.rank, chosen);
    case grid::split:
      return split_geometry(work, part, chosen);
    case grid::resident:
      return resident_geometry(work, part, chosen);
    default:
      return gpu_geometry(work, part, chosen, max_group_size);
  }
}

}  // namespace clk::detail::opencl
