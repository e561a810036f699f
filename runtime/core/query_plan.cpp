// The choices that queries make for a device: which algorithms, and how to share out the work.
#include <algorithm>
#include <bit>
#include <clk/device.hpp>
#include <clk/error.hpp>
#include <clk/query/index_fold.hpp>
#include <clk/query/look_back.hpp>
#include <clk/query/partition.hpp>
#include <clk/query/probes.hpp>
#include <clk/query/results.hpp>
#include <cstdlib>
#include <limits>
#include <optional>
#include <string>

#include "core/devices.hpp"
#include "core/range_observer.hpp"
#include "support/arithmetic.hpp"

namespace clk::detail {
namespace {

// Offsets and counts within a part or a wave then fit in 32 bits.
constexpr std::size_t largest_part = std::size_t{1} << 31;

partition split(std::size_t size, std::size_t granule, std::size_t wanted_parts) {
  const std::size_t granules = divide_up(divide_up(size, granule), wanted_parts);
  const std::size_t part_size =
      std::clamp<std::size_t>(granules, 1, largest_part / granule) * granule;
  return {size, part_size, divide_up(size, part_size)};
}

std::optional<bool> tiles_requested() {
  const char* value = std::getenv("CLK_ALGORITHMS");
  const std::string name = value != nullptr ? value : "";
  if (name.empty()) return std::nullopt;
  if (name != "gpu" && name != "cpu") {
    throw error("CLK_ALGORITHMS is '" + name + "', but must be gpu or cpu");
  }
  return name == "gpu";
}

class write_finder final : public range_observer {
 public:
  void buffer(const void*, std::size_t, access how) override { note(how); }
  void host_range(const void*, std::size_t, std::size_t, access how, std::size_t) override {
    note(how);
  }
  void follow_pointers(const heap_use& use) override { found |= use.writes; }

  bool found = false;

 private:
  void note(access how) { found |= how == access::write || how == access::read_write; }
};

}  // namespace

bool writes_or_prints(const kernel_desc& desc, const void* kernel) {
  write_finder writes;
  desc.marshal(kernel, writes);
  return writes.found || desc.traits.uses_printf;
}

bool use_tiles(lane* queue) {
  static const std::optional<bool> requested = tiles_requested();
  const device_properties& target = current_lane(queue).device();
  return requested.value_or(target.is_gpu && target.max_group_size >= tile_of<int>::items &&
                            target.local_memory_size >= 32 << 10);
}

bool groups_start_in_order() {
  const opencl::device* const driver = current_lane(nullptr).driver();
  return driver != nullptr && driver->has(opencl::quirk::starts_groups_in_order);
}

std::size_t yield_history::room_for(std::size_t most, std::size_t element_size) const {
  if (element_size == 0) return most;
  const double share = share_.load(std::memory_order_relaxed);
  const auto generous =
      static_cast<std::size_t>(4 * std::max(share, 0.0) * static_cast<double>(most));
  const std::size_t room =
      share < 0 ? most : std::min(most, std::max(generous, tolerated_bytes / element_size));
  const device_properties& target = current_lane(nullptr).device();
  return room <= std::min(target.memory_size / 16, target.max_buffer_size) / element_size ? room
                                                                                          : 0;
}

/// It falls slowly, so that a query whose results vary seldom runs twice.
void yield_history::note(std::size_t most, std::size_t count) {
  const float kept = static_cast<float>(count) / static_cast<float>(most);
  share_.store(std::max(kept, share_.load(std::memory_order_relaxed) * 0.875F),
               std::memory_order_relaxed);
}

partition split_into_chunks(std::size_t size, lane* queue) {
  // Several chunks for each core even out their speeds, and keep a float scan's runs short.
  const device_properties& target = current_lane(queue).device();
  const std::size_t per_unit = target.is_gpu ? 32 : 8;
  return split(size, 64, std::max<std::size_t>(64, target.compute_units * per_unit));
}

partition split_into_tiles(std::size_t size, std::size_t tile_size, parts_per_unit parts,
                           lane* queue) {
  const std::size_t units = current_lane(queue).device().compute_units;
  return split(size, tile_size, units * static_cast<std::size_t>(parts));
}

index_space next_box(const index_space& whole, std::uint64_t done) {
  index_space box = whole;
  std::uint64_t stride = 1;
  for (int d = 0; d < whole.rank; ++d) stride *= whole.extent[d];
  for (int d = 0; d < whole.rank; ++d) {
    stride /= whole.extent[d];
    const std::uint64_t start = done / stride % whole.extent[d];
    box.first[d] += static_cast<std::int64_t>(start);
    if (stride <= largest_part) {
      box.extent[d] = std::min<std::uint64_t>(whole.extent[d] - start, largest_part / stride);
      break;
    }
    box.extent[d] = 1;
  }
  return box;
}

strip_plan plan_strips(const index_space& box, lane* queue) {
  constexpr std::uint64_t batch = strip_plan::batch;
  constexpr std::uint64_t long_run = 32;  // of items that read neighbouring values
  const std::uint64_t enough_strips = current_lane(queue).device().compute_units * 2048UL;
  std::uint64_t volume = 1;
  for (int d = 0; d < box.rank; ++d) volume *= box.extent[d];
  const auto longest = std::clamp<std::uint64_t>(std::bit_floor(volume / enough_strips), 1, 64);

  strip_plan best{};
  double least_cost = std::numeric_limits<double>::infinity();
  const auto consider = [&](int d, std::uint64_t step, std::uint64_t inner) {
    // Items wait for their neighbours, so strips are about as long as each other.
    const std::uint64_t extent = box.extent[d];
    const std::uint64_t even = divide_up(extent, step * divide_up(extent, step * longest));
    const std::uint64_t batches = divide_up(even, batch);
    const std::uint64_t reach = step * std::min(batches * batch, longest);
    const std::uint64_t count = extent / reach * step + std::min(extent % reach, step);
    const std::uint64_t run = std::min(inner * std::min(extent, step), long_run);
    // Finding a strip's indexes takes about as long as a batch.
    const double cost =
        static_cast<double>(count * (1 + batches)) / static_cast<double>(extent * run);
    if (cost * 1.25 > least_cost) return;
    best = {static_cast<std::size_t>(d), static_cast<int>(step), static_cast<std::uint32_t>(reach),
            count};
    least_cost = cost;
  };
  // Of those that cost about the same, the earlier reads longer runs of memory.
  std::uint64_t inner = volume;
  for (int d = 0; d < box.rank - 1; ++d) consider(d, 1, inner /= box.extent[d]);
  consider(0, warp_size, volume / box.extent[0]);
  consider(box.rank - 1, warp_size, 1);
  return best;
}

std::size_t next_wave_size(std::size_t done, bool in_host_memory) {
  // The first wave is about as much work as a launch costs. A GPU would upload a host range again
  // for each wave, which takes longer than searching all of it.
  const device target = current_device();
  if (target.is_gpu() && in_host_memory) return largest_part;
  const std::size_t first = std::size_t{target.compute_units()} << 18;
  return std::clamp(3 * std::min(done, largest_part), first, largest_part);
}

bool streams_result(std::size_t bytes) {
  const opencl::device* const driver = current_lane(nullptr).driver();
  return driver != nullptr && driver->streams(bytes);
}

std::size_t local_bin_count(std::size_t bins, const partition& split) {
  // Half of local memory leaves room for a second group, and for the driver's own use. Clearing and
  // adding up far more bins than a part has elements would cost more than it saves.
  const std::size_t fitting = current_device().local_memory_size() / 2 / sizeof(std::uint32_t);
  return std::min({bins, fitting, split.part_size * 4});
}

}  // namespace clk::detail
