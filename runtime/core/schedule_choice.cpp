#include "core/schedule_choice.hpp"

#include <algorithm>
#include <cstring>
#include <string_view>

#include "opencl/variants.hpp"
#include "support/process.hpp"

namespace clk::detail {
namespace {

using opencl::quirk;

/// So that a tile past its end is still counted in an `int`.
constexpr std::int64_t longest_row = 1 << 30;

/// The start of the names of the only schedules to take, wherever they are right.
std::string_view wanted_schedule() {
  static const std::string_view name = environment("CLK_SCHEDULE");
  return name;
}

template <class Signed>
std::int64_t integer_at(const std::byte* bytes, bool is_signed) {
  Signed value;
  std::memcpy(&value, bytes, sizeof value);
  if (is_signed) return value;
  return std::min<std::uint64_t>(static_cast<std::make_unsigned_t<Signed>>(value), INT64_MAX);
}

std::int64_t within_32_bits(std::int64_t value) {
  return std::clamp<std::int64_t>(value, INT32_MIN, INT32_MAX);
}

std::int64_t size_of(const checked_launch& launch, std::size_t number) {
  const given_size& given = launch.kernel.sizes[number];
  const argument& holder = launch.args.list[given.argument];
  if (given.bytes == 0) return static_cast<std::int64_t>(holder.size);
  const std::byte* const bytes = launch.args.values.data() + holder.index + given.offset;
  switch (given.bytes) {
    case 1:
      return integer_at<std::int8_t>(bytes, given.is_signed);
    case 2:
      return integer_at<std::int16_t>(bytes, given.is_signed);
    case 4:
      return integer_at<std::int32_t>(bytes, given.is_signed);
    default:
      return integer_at<std::int64_t>(bytes, given.is_signed);
  }
}

}  // namespace

schedule_choice::schedule_choice(const checked_launch& launch, const opencl::workload& work,
                                 const opencl::variant& known)
    : launch_(launch), work_(work), known_(known) {
  if (known.proved >= proof::all) met_ |= needs::proof;
  if (known.distinct_ranges) met_ |= needs::distinct_ranges;
  if (known.narrow_indexes) met_ |= needs::narrow_indexes;
  if (work.target.is_cpu && has_large_outputs()) met_ |= needs::large_outputs;
}

bool schedule_choice::has_large_outputs() const {
  constexpr std::uint64_t shortest_row_bytes = 2048;  // each end of a row is part of a cache line
  const opencl::output_layout& outputs = launch_.args.outputs;
  // Intel's runtime cannot tell two staged outputs apart, and would not vectorise the block.
  if (work_.target.has(quirk::vectorises_items) && outputs.count > 1) return false;
  const int last = work_.shape.rank - 1;
  return outputs.are_exact && outputs.first.strides[last] == 1 &&
         work_.shape.extent[last] * outputs.bytes_per_item >= shortest_row_bytes &&
         work_.target.streams(work_.index_count() * outputs.bytes_per_item);
}

/// Chunks are faster without loops, or where each item reads much of its own.
bool schedule_choice::suits_vectors_of_items() const {
  if (!work_.target.has(quirk::vectorises_items) || !work_.traits.has_vector_loops) return false;
  const std::uint64_t indexes = work_.index_count();
  return indexes >= opencl::gpu_group_size * work_.target.compute_units &&
         work_.lengths.longest_read / 4 < indexes;
}

bool schedule_choice::holds(const size_limit& limit, const launch_shape& shape, int slack) const {
  const auto size = [&](std::size_t number) { return size_of(launch_, number); };
  const auto count = [](std::uint64_t value) {
    return static_cast<std::int64_t>(std::min<std::uint64_t>(value, INT32_MAX));
  };
  const std::uint64_t items = std::max<std::uint64_t>(box{.end = shape.extent}.volume(), 1);
  const auto value = [&]() -> std::int64_t {
    switch (limit.what) {
      case size_limit::of::extent:
        return count(shape.extent[limit.first]);
      case size_limit::of::items_per_unit:
        return count(items / work_.target.compute_units);
      case size_limit::of::reads_per_item:
        return count(work_.lengths.longest_read / items);
      case size_limit::of::size:
        return size(limit.first);
      case size_limit::of::product:
        return within_32_bits(size(limit.first)) * within_32_bits(size(limit.second));
      case size_limit::of::difference:
        return within_32_bits(size(limit.first)) - within_32_bits(size(limit.second));
      default:
        return 0;
    }
  };
  const std::int64_t found = within_32_bits(value());
  if (limit.is_required) slack = 1;
  return found >= limit.least / slack && found <= std::int64_t{limit.most} * slack;
}

bool schedule_choice::fits_device(const schedule& each, std::size_t max_group_size) const {
  const opencl::device& target = work_.target;
  const std::size_t widest =
      work_.shape.rank + each.added_dimensions() == 1 || each.layout != grid::resident
          ? target.max_group_extent[0]
          : std::min(target.max_group_extent[0], target.max_group_extent[1]);
  return each.group_size <= std::min(max_group_size, widest) &&
         each.local_bytes <= target.local_memory_size &&
         (each.private_bytes + work_.traits.private_bytes) * each.group_size <=
             target.max_private_bytes;
}

std::optional<launch_shape> schedule_choice::shape_under(const checked_launch& launch,
                                                         const schedule& each) {
  launch_shape shape = launch.request.shape;
  for (const row_length& row : each.rows) {
    if (!row.is_set()) break;
    const std::int64_t size = row.size != 0 ? within_32_bits(size_of(launch, row.size - 1)) : 0;
    const std::int64_t length = size + row.constant;
    // The slices of a launch with options need not be whole rows.
    if (size < 0 || length <= 0 || length > longest_row || launch.request.options != nullptr ||
        (!row.is_of_loop && shape.extent[0] % length != 0))
      return std::nullopt;
    if (!row.is_of_loop) shape.extent[0] /= length;
    shape.extent[shape.rank++] = length;
  }
  return shape;
}

bool schedule_choice::suits(const schedule& each, std::size_t max_group_size, std::uint8_t met,
                            int slack) const {
  if (each.is_for_cpus != work_.target.is_cpu || (each.needs & ~met) != 0) return false;
  const std::optional<launch_shape> shape = shape_under(launch_, each);
  const std::uint64_t shortest =
      each.is_for_cpus ? row_length::shortest_on_cpus : row_length::shortest;
  if (!shape ||
      (slack != 0 && shape->rank != work_.shape.rank && shape->extent[shape->rank - 1] < shortest))
    return false;
  const auto is_kept = [&](const size_limit& limit) {
    return limit.what == size_limit::of::nothing || (!limit.is_required && slack == 0) ||
           holds(limit, *shape, slack);
  };
  return std::ranges::all_of(each.limits, is_kept) && fits_device(each, max_group_size);
}

const schedule* schedule_choice::first_suitable(std::size_t max_group_size,
                                                std::uint8_t met) const {
  const opencl::device& target = work_.target;
  const std::string_view wanted = wanted_schedule();
  const bool prefers_plain = (target.has(quirk::is_simulator) && !target.is_cpu) ||
                             target.has(quirk::cuts_loops_short) || suits_vectors_of_items();
  if (prefers_plain && wanted.empty()) return nullptr;
  for (const schedule& each : launch_.kernel.schedules) {
    if (std::string_view(each.name).starts_with(wanted) &&
        suits(each, max_group_size, met, wanted.empty() ? 1 : 0))
      return &each;
  }
  return nullptr;
}

const schedule* schedule_choice::best(std::size_t max_group_size) const {
  return first_suitable(max_group_size, met_);
}

std::optional<opencl::variant> schedule_choice::variant_for(const schedule* scheduled) const {
  opencl::variant made = known_;
  made.scheduled = scheduled;
  made.sizes = {};
  for (std::size_t i = 0; made.needs(needs::fixed_sizes) && i < launch_.kernel.fixed_sizes; ++i) {
    const std::int64_t value = size_of(launch_, i);
    // A driver may refuse to divide by a constant zero, also where that never happens.
    if (value <= 0 || value > INT32_MAX) return std::nullopt;
    made.sizes[i] = static_cast<std::int32_t>(value);
  }
  return made;
}

std::vector<opencl::variant> schedule_choice::rivals(const opencl::variant& usual,
                                                     std::size_t max_group_size) const {
  constexpr int slack = 8;
  std::vector<opencl::variant> all;
  if (!wanted_schedule().empty() ||
      (usual.scheduled != nullptr && usual.scheduled->reorders_floats))
    return all;
  // A row with fixed sizes comes before the same without.
  const auto is_new = [&](const schedule& each) {
    const auto is_like = [&](const opencl::variant& known) {
      return known.scheduled != nullptr && known.scheduled->code == each.code &&
             known.scheduled->tile == each.tile && known.scheduled->depth == each.depth;
    };
    const bool is_second_build =
        (each.needs & needs::fixed_sizes) != 0 && !usual.needs(needs::fixed_sizes);
    return (is_second_build || !is_like(usual)) && std::ranges::none_of(all, is_like);
  };
  for (const schedule& each : launch_.kernel.schedules) {
    if (each.reorders_floats || !is_new(each) ||
        !suits(each, max_group_size, met_ | needs::fixed_sizes, slack))
      continue;
    if (const std::optional<opencl::variant> made = variant_for(&each)) all.push_back(*made);
  }
  if (usual.scheduled != nullptr) all.push_back(variant_for(nullptr).value_or(usual));
  return all;
}

std::vector<std::int64_t> schedule_choice::circumstances() const {
  std::vector<std::int64_t> all(work_.shape.extent.begin(), work_.shape.extent.end());
  all.insert(all.end(), {met_, known_.zero_offsets, static_cast<int>(known_.proved),
                         static_cast<std::int64_t>(work_.lengths.longest_read)});
  for (std::size_t i = 0; i < launch_.kernel.sizes.size(); ++i) all.push_back(size_of(launch_, i));
  return all;
}

opencl::program* schedule_choice::with_fixed_sizes(std::size_t max_group_size) const {
  kernel_info& kernel = launch_.kernel;
  if (kernel.fixed_sizes == 0) return nullptr;
  const opencl::variant fixed =
      variant_for(first_suitable(max_group_size, met_ | needs::fixed_sizes))
          .value_or(opencl::variant());
  if (!fixed.needs(needs::fixed_sizes)) return nullptr;
  if (wanted_schedule().empty() && !kernel.history.is_hot(fixed.sizes, work_.index_count()))
    return nullptr;
  opencl::program* const built = opencl::variant_if_built(kernel, *launch_.target.driver(), fixed);
  return built != nullptr && built->max_group_size() >= fixed.scheduled->group_size ? built
                                                                                    : nullptr;
}

}  // namespace clk::detail
