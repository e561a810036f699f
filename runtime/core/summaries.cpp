#include "core/summaries.hpp"

#include <algorithm>
#include <clk/error.hpp>

#include "core/kernel_command.hpp"
#include "opencl/extremes.hpp"
#include "opencl/transfer.hpp"
#include "opencl/variants.hpp"
#include "support/threads.hpp"

namespace clk::detail {
namespace {

constexpr std::size_t most_summaries = 1024;
constexpr std::int64_t fewest_launches = 3;
/// A scan takes about as long as the checks and verdicts of so many launches.
constexpr std::int64_t launches_that_repay_a_scan = 4;
/// Reading a launch's verdict takes about as long as checking so many indexes.
constexpr std::uint64_t indexes_for_a_verdict = 1 << 16;
constexpr std::uint64_t indexes_that_repay_a_build = 1 << 24;
/// A launch takes at least as long for each index as a scan does for so many elements.
constexpr std::uint64_t elements_for_an_index = 8;

}  // namespace

bool repeats_indexes_often(const kernel_info& kernel) {
  return kernel.repeated_indexes.load(std::memory_order_relaxed) >= indexes_that_repay_a_build;
}

std::optional<bounds::interval> summary::known_bounds() {
  const std::scoped_lock lock(mutex_);
  if (scanning_ && scanning_->is_retired()) {
    opencl::extremes found;
    opencl::read_bytes(*result_, 0, &found, sizeof found);
    known_ = found.as_bounds();
    scanning_ = {};
    result_.reset();
  }
  return known_;
}

bool summary::is_worth_a_scan(kernel_info& kernel, std::uint64_t indexes) {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t elements = bytes.size() / fields.stride;
  indexes_ += indexes + indexes_for_a_verdict;
  if (launches_++ == 0) return false;
  kernel.repeated_indexes += indexes + indexes_for_a_verdict;
  // Each scan that was not repaid makes the kernel wait longer for the next.
  if (scanning_ || known_ ||
      launches_ < fewest_launches + kernel.scan_debt / launches_that_repay_a_scan ||
      indexes_ < elements / elements_for_an_index || is_in_dynamic_loader())
    return false;
  try {
    program_ = opencl::variant_if_built(opencl::extremes_kernel(), owner, {},
                                        repeats_indexes_often(kernel));
  } catch (const error&) {
    known_ = bounds::anything;  // launches keep their checks
  }
  return program_ != nullptr;
}

void summary::scan(kernel_info& kernel, operation& work, opencl::command_target to,
                   const opencl::memory& memory, std::uint64_t offset) {
  constexpr std::uint64_t groups_that_fill_a_unit = 8;
  const std::scoped_lock lock(mutex_);
  if (scanning_ || known_) return;
  const opencl::extremes_job job{offset + fields.offset, bytes.size() / fields.stride,
                                 fields.stride,          fields.count,
                                 fields.bytes,           fields.is_signed};
  opencl::geometry geometry;
  geometry.group[0] = geometry.per_group[0] =
      std::min({opencl::gpu_group_size, program_->max_group_size(), owner.max_group_extent[0]});
  const std::uint64_t items =
      std::min(job.elements, owner.compute_units * groups_that_fill_a_unit * geometry.group[0]);
  try {
    result_.emplace(opencl::memory::allocate(owner, sizeof(opencl::extremes)));
    result_->forbid_reuse();  // it may be dropped while the scan runs
    const opencl::extremes empty;
    opencl::enqueue_fill(to, result_->get(), {0, sizeof empty},
                         std::as_bytes(std::span(&empty, 1)));
    opencl::program::binder bound(*program_);
    bound.launch(&job, sizeof job);
    bound.pointer(&memory);
    bound.pointer(&*result_);
    std::ignore =
        kernel_command(*program_, 1, {.end = {items, 1, 1}}, geometry).enqueue(work, to, false);
    scanning_ = operation_ptr(work);
    kernel.scan_debt += launches_that_repay_a_scan;
  } catch (const error&) {
    known_ = bounds::anything;
  }
}

std::shared_ptr<summary> summaries::of(interval bytes, const integer_fields& fields,
                                       opencl::device& owner) {
  for (auto [each, last] = by_end_.equal_range(bytes.end); each != last; ++each) {
    const summary& known = *each->second;
    if (known.bytes.begin == bytes.begin && known.fields == fields && &known.owner == &owner)
      return each->second;
  }
  if (by_end_.size() == most_summaries) drop_overlapping({0, SIZE_MAX});
  longest_ = std::max(longest_, bytes.size());
  return by_end_.emplace(bytes.end, std::make_shared<summary>(bytes, fields, owner))->second;
}

void summaries::drop_overlapping(interval bytes) {
  auto each = by_end_.upper_bound(bytes.begin);
  while (each != by_end_.end() && each->first - std::min(each->first, longest_) < bytes.end) {
    const bool overlaps = each->second->bytes.overlaps(bytes);
    if (overlaps) each->second->is_stale = true;
    each = overlaps ? by_end_.erase(each) : std::next(each);
  }
}

}  // namespace clk::detail
