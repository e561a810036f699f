// Checks a launch, and runs it whole or in slices.
#include <algorithm>
#include <chrono>
#include <clk/detail/launch.hpp>
#include <clk/error.hpp>

#include "core/devices.hpp"
#include "core/host_launcher.hpp"
#include "core/opencl_launcher.hpp"
#include "core/overlap_races.hpp"
#include "support/text.hpp"

namespace clk::detail {
namespace {

std::string describe(const std::array<std::uint64_t, 3>& sizes, int rank) {
  return join(std::span(sizes).first(rank), " x ");
}

void check_groups(const launch_shape& shape, const kernel_info& kernel,
                  const device_properties& device) {
  std::uint64_t items = 1;
  for (int d = 0; d < shape.rank; ++d) {
    const std::uint64_t size = shape.group_extent[d];
    if (size == 0) throw error(kernel.about("a group size is 0"));
    if (shape.extent[d] % size != 0) {
      throw error(
          kernel.about(concat("the size ", shape.extent[d], " is no multiple of the group size ",
                              size, "; use clk::round_up, and guard the extra work-items")));
    }
    if (__builtin_mul_overflow(items, size, &items)) items = UINT64_MAX;
  }
  if (items > device.max_group_size) {
    throw group_too_large(kernel.about(
        concat("a group of ", describe(shape.group_extent, shape.rank),
               shape.rank > 1 ? concat(" = ", items) : "", " work-items is too large for ",
               device.name, ", which allows ", device.max_group_size)));
  }
}

void check_limits(const index_space& space, std::span<const index_limits> limits,
                  const kernel_info& kernel) {
  for (std::size_t d = 0; d < limits.size(); ++d) {
    const std::int64_t first = space.first[d];
    const auto last = static_cast<std::int64_t>(first + space.extent[d]);
    const auto [least, greatest] = limits[d];
    if (first >= least && last - 1 <= greatest) continue;
    throw error(kernel.about(concat("the range from ", first, " to ", last,
                                    " does not fit the kernel's index type, which holds ", least,
                                    " to ", greatest, "; use std::ptrdiff_t")));
  }
}

void check_sizes(const launch_request& request, const kernel_info& kernel) {
  const launch_shape& shape = request.shape;
  if (shape.space != nullptr) check_limits(*shape.space, request.limits, kernel);
  std::uint64_t items = 1;
  for (int d = 0; d < shape.rank; ++d) {
    if (!shape.has_groups && shape.extent[d] > request.desc.max_index[d]) {
      throw error(kernel.about(concat("the size ", shape.extent[d],
                                      " is too large for the kernel's index type, which holds ",
                                      request.desc.max_index[d], " at most; use std::size_t")));
    }
    // Half the range leaves room for rounding up.
    if (__builtin_mul_overflow(items, shape.extent[d], &items) || items > INT64_MAX) {
      throw error(kernel.about(
          concat("the size ", describe(shape.extent, shape.rank), " is too large to launch")));
    }
  }
}

/// The largest box of at most `wanted` indexes that follows the first `done`.
box next_slice(const launch_shape& shape, std::uint64_t done, std::uint64_t wanted) {
  const std::array<std::uint64_t, 3> stride{shape.extent[1] * shape.extent[2], shape.extent[2], 1};
  box slice{.end = shape.extent};
  for (int d = 0; d < 3; ++d) {
    slice.begin[d] = done / stride[d] % shape.extent[d];
    if (done % stride[d] == 0 && stride[d] <= wanted) {
      slice.end[d] = std::min(shape.extent[d], slice.begin[d] + wanted / stride[d]);
      break;
    }
    slice.end[d] = slice.begin[d] + 1;
  }
  return slice;
}

/// Slices grow until each takes long enough to hide the gap after it, yet a stop is still prompt.
operation_ptr run_in_slices(const checked_launch& launch, launcher& device) {
  constexpr std::chrono::duration<double> slice_time = std::chrono::milliseconds(50);
  const launch_shape& shape = launch.request.shape;
  const launch_options& options = *launch.request.options;
  const device_properties& properties = launch.target.device();
  const std::uint64_t total = box{.end = shape.extent}.volume();
  const std::uint64_t device_width = properties.compute_units * (properties.is_gpu ? 1024 : 4);

  operation_ptr whole = operation::create(launch.target);
  std::uint64_t done = 0;
  std::uint64_t wanted = device_width;
  while (done < total && !options.stop.stop_requested()) {
    const box slice = next_slice(shape, done, wanted);
    const auto start = profile_clock::now();
    const operation_ptr part = device.run(slice);
    launch.target.wait(*part);
    const auto elapsed = profile_clock::now() - start;
    part->failures.throw_to_waiter();
    whole->host_duration += elapsed;
    done += slice.volume();
    if (options.progress) options.progress(done, total);

    if (slice.volume() * 2 > wanted) {  // the end of a row says little about speed
      const double growth = std::clamp(slice_time / elapsed, 0.25, 8.0);
      const double next =
          std::min(static_cast<double>(wanted) * growth, static_cast<double>(total));
      wanted = std::max(static_cast<std::uint64_t>(next), device_width);
    }
  }
  whole->stopped = done < total;
  whole->mark_retired();
  return whole;
}

event run_on(const checked_launch& launch, launcher&& device) {
  if (launch.request.options == nullptr) {
    operation_ptr work = device.run({.end = launch.request.shape.extent});
    count(&counters::launches);
    device.finish();
    if (launch.args.must_wait()) work->failures.throw_to_waiter();
    return event(work.detach());
  }
  count(&counters::launches);
  operation_ptr whole;
  try {
    whole = run_in_slices(launch, device);
  } catch (...) {
    device.finish();  // the slices that ran keep their results
    throw;
  }
  device.finish();
  return event(whole.detach());
}

lane& host_lane() { return lane::default_for(properties_of(host_device())); }

event check_and_run(const launch_request& request, lane& target, bool is_read_at_once) {
  kernel_info& kernel = info_for(request.desc);
  if (request.shape.has_groups) check_groups(request.shape, kernel, target.device());
  if (std::ranges::count(request.shape.extent, 0) != 0) return {};
  check_sizes(request, kernel);

  const arguments args(request, target.driver());
  if (target.driver() != nullptr && args.writes_own_values())
    return check_and_run(request, host_lane(), is_read_at_once);
  if (!args.has_distinct_ranges() && !request.desc.footprint.touches.empty())
    refuse_overlap_races(request, kernel);
  const host_range_turn turn(args.host_ranges);
  const checked_launch launch{request, kernel, args, target, is_read_at_once};
  if (target.driver() == nullptr) return run_on(launch, host_launcher(launch));
  return run_on(launch, opencl_launcher(launch));
}

event run_anywhere(const launch_request& request, bool is_read_at_once) {
  lane& target = current_lane(request.queue);
  try {
    return check_and_run(request, target, is_read_at_once);
  } catch (const loader_is_locked&) {
    return check_and_run(request, host_lane(), is_read_at_once);
  } catch (const summary_is_stale&) {
    return run_anywhere(request, is_read_at_once);
  } catch (const needs_host&) {
    return check_and_run(request, host_lane(), is_read_at_once);
  }
}

}  // namespace

launch_shape shape_of_counters(const index_space& space) {
  launch_shape shape{.rank = counters_for(space.rank), .space = &space};
  const std::span extents = std::span(space.extent).first(space.rank);
  const bool is_empty = std::ranges::count(extents, 0) != 0;
  for (int d = 0; d < space.rank; ++d) {
    std::uint64_t& counter = shape.extent[std::max(d - (space.rank - shape.rank), 0)];
    if (__builtin_mul_overflow(counter, extents[d], &counter) && !is_empty)
      throw error(concat("the size ", join(extents, " x "), " is too large to launch"));
  }
  return shape;
}

void check_launch(const launch_request& request) {
  if (std::ranges::count(request.shape.extent, 0) != 0) return;
  const kernel_info& kernel = info_for(request.desc);
  check_sizes(request, kernel);
  if (!request.desc.footprint.touches.empty() && !arguments(request, nullptr).has_distinct_ranges())
    refuse_overlap_races(request, kernel);
}

event submit(const launch_request& request) { return run_anywhere(request, false); }

event submit_for_host(const launch_request& request) { return run_anywhere(request, true); }

}  // namespace clk::detail
