#include "opencl/geometry.hpp"

#include <algorithm>
#include <bit>

#include "support/arithmetic.hpp"

namespace clk::detail::opencl {
namespace {

/// About as many work-items as a GPU's compute unit holds at once.
constexpr std::uint64_t resident_items = 2048;

/// One item per group, each with a contiguous chunk. There are many more chunks than cores, because
/// indexes can differ in cost.
geometry cpu_geometry(const device& target, const kernel_traits& traits, int rank,
                      const box& part) {
  std::uint64_t chunks = target.compute_units * 64;
  if (traits.light) chunks = std::clamp<std::uint64_t>(part.volume() / 8192, 1, chunks / 4);
  geometry result;
  for (int d = 0; d < rank; ++d) {
    const std::uint64_t pieces = std::min(chunks, part.length(d));
    result.per_item[d] = divide_up(part.length(d), pieces);
    chunks = divide_up(chunks, pieces);
  }
  std::uint64_t& run = result.per_item[rank - 1];
  if (run > 512 && run < part.length(rank - 1)) run = next_multiple(run, 64);  // whole vectors
  return result;
}

/// Groups are powers of two, so there are few sizes for a driver to specialise for.
geometry gpu_geometry(const device& target, int rank, const box& part, item_shape items,
                      std::size_t max_group_size) {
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
      if (axis == 0 && part.volume() / part.length(d) >= 4)
        size = std::min<std::uint64_t>(size, 64);
    }
    result.group[d] = size;
    room /= size;
    // GPUs count at most 65535 groups on their slower axes, and some lose indexes near 2^31.
    result.per_enqueue[d] = result.per_item[d] * (axis == 0 ? 1 << 30 : 65535 * size);
  }
  return result;
}

}  // namespace

item_shape choose_item_shape(const device& target, const kernel_traits& traits,
                             const launch_shape& shape, std::size_t max_group_size) {
  if (shape.has_groups) return item_shape::one_index;
  if (target.is_cpu) return item_shape::chunk;
  // Oclgrind finds races between work-items, so there each index needs its own.
  const std::uint64_t indexes = shape.extent[0] * shape.extent[1] * shape.extent[2];
  if (!traits.light || target.is_oclgrind || indexes < 4 * resident_items * target.compute_units) {
    return item_shape::one_index;
  }
  if (shape.rank > 1) return shape.extent[0] >= 16 ? item_shape::four_rows : item_shape::one_index;
  return std::min(max_group_size, target.max_group_extent[0]) >= gpu_group_size
             ? item_shape::four_across_group
             : item_shape::one_index;
}

bool has_narrow_indexes(const launch_shape& shape) {
  return std::ranges::max(shape.extent) < (std::uint64_t{1} << 31) - 4 * gpu_group_size;
}

geometry choose_geometry(const device& target, const kernel_traits& traits,
                         const launch_shape& shape, const box& part, item_shape items,
                         std::size_t max_group_size) {
  if (shape.has_groups) return {.group = shape.group_extent};
  if (items == item_shape::chunk) return cpu_geometry(target, traits, shape.rank, part);
  return gpu_geometry(target, shape.rank, part, items, max_group_size);
}

}  // namespace clk::detail::opencl
