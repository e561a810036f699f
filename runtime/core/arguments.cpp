#include "core/arguments.hpp"

#include <algorithm>
#include <clk/error.hpp>
#include <cstring>
#include <functional>

#include "core/managed_memory.hpp"
#include "core/outputs.hpp"
#include "support/own_allocations.hpp"
#include "support/text.hpp"

namespace clk::detail {
namespace {

/// Whether two of `uses` overlap, and one of those is written.
template <class Uses, class Overlap>
bool has_conflict(const Uses& uses, Overlap overlap) {
  for (const auto& written : uses) {
    if (!writes(written.how)) continue;
    for (const auto& other : uses) {
      if (&other != &written && overlap(written, other)) return true;
    }
  }
  return false;
}

}  // namespace

arguments::arguments(const launch_request& request, opencl::device* device)
    : request_(request), device_(device) {
  request.desc.marshal(request.kernel, *this);
  place_empty_ranges();
  if (writes_own_values_) proved = proof::none;

  const auto buffers_overlap = [](const storage_use& a, const storage_use& b) {
    return a.target == b.target && a.bytes.overlaps(b.bytes);
  };
  const auto ranges_overlap = [](const host_range_use& a, const host_range_use& b) {
    return a.addresses.overlaps(b.addresses);
  };
  has_distinct_ranges_ = !heap && !has_conflict(buffers, buffers_overlap) &&
                         !has_conflict(host_ranges, ranges_overlap);
}

bool arguments::has_zero_offsets() const {
  const managed_memory* const memory = managed;
  return (host_ranges.empty() || (memory != nullptr && memory->expects_zero_offsets(*this))) &&
         std::ranges::all_of(buffers, [](const storage_use& use) { return use.bytes.begin == 0; });
}

void arguments::value(const void* bytes, std::size_t size) {
  if (!for_device_) return;
  list.push_back({argument::kind::value, values.size(), size});
  const auto* const first = static_cast<const std::byte*>(bytes);
  values.insert(values.end(), first, first + size);
}

void arguments::large_value(const void* bytes, std::size_t size) {
  if (!for_device_) return;
  auto copy = std::make_shared<storage>(size, 1, false);
  copy->use_on_host({0, size}, access::write, true);
  std::memcpy(copy->host, bytes, size);
  list.push_back({argument::kind::large_value, buffers.size(), 0});
  buffers.push_back({std::move(copy), {0, size}, access::read});
}

void arguments::buffer(const void* handle, std::size_t element_size, access how) {
  buffer_layout layout;
  std::memcpy(&layout, handle, sizeof layout);
  if (layout.storage == nullptr) {
    list.push_back({argument::kind::empty_range, 0, 0});
    return;
  }
  lengths.add(layout.size, how);
  auto& target = static_cast<storage&>(*layout.storage);
  list.push_back({argument::kind::buffer, buffers.size(), layout.size});
  // The handle outlives the launch, unless a progress callback drops it.
  buffers.push_back({request_.options != nullptr
                         ? target.shared_from_this()
                         : std::shared_ptr<storage>(std::shared_ptr<void>(), &target),
                     target.bytes_at(layout.data, layout.size * element_size), how});
}

void arguments::host_range(const void* first, std::size_t count, std::size_t element_size,
                           access how, std::size_t terminator) {
  const std::size_t bytes = (count + terminator) * element_size;
  lengths.add(count, how);
  if (bytes == 0 || first == nullptr) {
    list.push_back({argument::kind::empty_range, reinterpret_cast<std::uintptr_t>(first), 0});
    has_unplaced_ranges_ |= first != nullptr && for_device_;
  } else if (std::shared_ptr<storage> target = storage::containing(first)) {
    const interval range = target->bytes_at(first, bytes);
    if (range.end > target->size()) {
      throw error(concat("a span of ", count, " elements reaches past the end of its buffer"));
    }
    must_wait_ |= std::ranges::count(request_.buffers_as_spans, first) == 0;
    list.push_back({argument::kind::buffer, buffers.size(), count});
    buffers.push_back({std::move(target), range, how});
  } else {
    const auto address = reinterpret_cast<std::uintptr_t>(first);
    must_wait_ = true;
    list.push_back({argument::kind::host_range, host_ranges.size(), count});
    host_ranges.push_back({{address, address + bytes}, terminator * element_size, how});
  }
}

/// An empty span still has an address, which may be the end of a buffer that the launch uses.
void arguments::place_empty_ranges() {
  if (!std::exchange(has_unplaced_ranges_, false)) return;
  for (argument& each : list) {
    if (each.is != argument::kind::empty_range || each.index == 0) continue;
    const std::uintptr_t address = each.index;
    const auto holder = std::ranges::find_if(buffers, [&](const storage_use& use) {
      return use.target->bytes_at(pointer_to(address), 0).begin <= use.target->size();
    });
    const std::shared_ptr<storage> target =
        holder != buffers.end() ? holder->target : storage::containing(pointer_to(address));
    if (target != nullptr) {
      each = {argument::kind::buffer, buffers.size(), 0};
      buffers.push_back({target, target->bytes_at(pointer_to(address), 0), access::none});
    } else {
      each = {argument::kind::host_range, host_ranges.size(), 0};
      must_wait_ = true;  // its memory object lasts only as long as the call
      host_ranges.push_back({{address, address}, 0, access::none});
    }
  }
}

void arguments::local_buffer(const void* handle, std::size_t element_size) {
  std::size_t count = 0;
  std::memcpy(&count, static_cast<const std::byte*>(handle) + sizeof(void*), sizeof count);
  std::size_t bytes = 0;
  // OpenCL has no empty local arguments.
  if (__builtin_mul_overflow(std::max<std::size_t>(count, 1), element_size, &bytes) ||
      __builtin_add_overflow(local_bytes, bytes, &local_bytes)) {
    throw error(concat("a local buffer of ", count, " elements is too large for local memory"));
  }
  lengths.add(count, access::none);
  list.push_back({argument::kind::local, bytes, count});
}

/// Null if this launch could change it.
std::shared_ptr<summary> arguments::summary_of(const argument& range,
                                               const integer_fields& fields) const {
  if (range.is == argument::kind::buffer) {
    const storage_use& use = buffers[range.index];
    const auto changes_it = [&](const storage_use& other) {
      return writes(other.how) && other.target == use.target && other.bytes.overlaps(use.bytes);
    };
    if (std::ranges::any_of(buffers, changes_it)) return nullptr;
    const std::scoped_lock lock(use.target->mutex);
    return use.target->summary_of(use.bytes, fields, *device_);
  }
  managed_memory* const memory = managed;
  if (range.is != argument::kind::host_range || memory == nullptr) return nullptr;
  const interval addresses = host_ranges[range.index].addresses;
  const auto changes_it = [&](const host_range_use& other) {
    return writes(other.how) && other.addresses.overlaps(addresses);
  };
  return std::ranges::any_of(host_ranges, changes_it)
             ? nullptr
             : memory->summary_of(addresses, fields, *device_);
}

bounds::interval arguments::contents(std::size_t position, const integer_fields& fields) {
  // A progress callback may change a range between two slices of the launch. A simulator would
  // report the scan's harmless race as the program's.
  if (!for_device_ || device_->shares_host_memory() || request_.options != nullptr ||
      device_->has(opencl::quirk::cuts_loops_short) || device_->has(opencl::quirk::is_simulator) ||
      list[position].size == 0)
    return bounds::anything;
  const own_allocations for_driver;
  std::shared_ptr<summary> found = summary_of(list[position], fields);
  if (found == nullptr) return bounds::anything;
  const std::optional<bounds::interval> known = found->known_bounds();
  summarised.push_back({position, std::move(found), known.has_value()});
  return known.value_or(bounds::anything);
}

void arguments::output(std::size_t position, const own_element& where) {
  // A launch that fails leaves some elements as they were.
  if (!for_device_ || heap || can_fault(request_.desc.traits, proved)) return;
  const auto [kind, index, count, own] = list[position];
  if (count == 0 || !stays_within(where, request_.shape, count)) {
    outputs.are_exact = false;
    return;
  }
  const bool is_buffer = kind == argument::kind::buffer;
  const interval bytes = is_buffer ? buffers[index].bytes : host_ranges[index].addresses;
  if (outputs.count++ == 0) outputs.first = where;
  outputs.bytes_per_item += bytes.size() / count;
  // With options, it may be stopped early.
  if (request_.options != nullptr || !covers(where, request_.shape, count)) return;
  (is_buffer ? buffers[index].overwritten : host_ranges[index].overwritten) = true;
  if (!is_buffer)
    host_ranges[index].stored_bytes = bytes.size() - host_ranges[index].read_only_tail;
}

void arguments::own(std::size_t position, const own_element& where) {
  if (!for_device_ || !stays_within(where, request_.shape, list[position].size)) return;
  // The array's own == would call memcmp.
  auto known = std::ranges::find_if(own_elements_, [&](const own_element& each) {
    return each.first == where.first &&
           std::ranges::equal(each.strides, where.strides, std::equal_to());
  });
  if (known == own_elements_.end()) {
    if (own_elements_.size() == own_elements_.capacity() || !is_injective(where, request_.shape))
      return;
    known = own_elements_.insert(known, where);
  }
  list[position].own = &*known;
}

void arguments::follow_pointers(const heap_use& use) {
  if (managed == nullptr)
    throw error("this kernel was compiled with --managed, so the program must link clk-managed");
  heap = use;
  must_wait_ = true;
  for (std::size_t i = 0; for_device_ && i <= heap_segments; ++i)
    list.push_back({argument::kind::heap_part, i, 0});
}

bool arguments::has_changed_own_values() const {
  return std::ranges::any_of(referenced_, [](const auto& each) {
    return std::memcmp(each.first, each.second.data(), each.second.size()) != 0;
  });
}

void arguments::referenced(const void* bytes, std::size_t size) {
  if (for_device_ && heap && heap->writes)
    referenced_.emplace_back(bytes, std::string(static_cast<const char*>(bytes), size));
  const auto first = reinterpret_cast<std::uintptr_t>(bytes);
  for (const storage_use& use : buffers)
    writes_own_values_ |= writes(use.how) && use.bytes.overlaps(use.target->bytes_at(bytes, size));
  for (const host_range_use& use : host_ranges)
    writes_own_values_ |= writes(use.how) && use.addresses.overlaps({first, first + size});
}

void arguments::unit(std::size_t position, std::size_t bytes) {
  // The host's list has no values, so positions mean nothing there.
  if (for_device_ && list[position].is == argument::kind::host_range)
    host_ranges[list[position].index].unit = bytes;
}

void arguments::update(std::size_t position) {
  if (!for_device_) return;
  const auto [kind, index, count, own] = list[position];
  if (kind != argument::kind::host_range || request_.options != nullptr ||
      can_fault(request_.desc.traits, proved)) {
    return;
  }
  host_range_use& range = host_ranges[index];
  if (count != 0) range.stored_bytes = range.unit * std::min<std::uint64_t>(count, extent(0));
}

void arguments::relate(std::size_t position, std::size_t other) {
  if (!for_device_) return;
  place_empty_ranges();
  if (list[position].is != argument::kind::host_range ||
      list[other].is != argument::kind::host_range)
    return;
  const interval a = host_ranges[list[position].index].addresses;
  const interval b = host_ranges[list[other].index].addresses;
  const interval between{std::min(a.end, b.end), std::max(a.begin, b.begin)};
  if (!between.empty()) unbroken.push_back(between);
}

std::uint64_t arguments::extent(int dimension) const { return request_.shape.extent[dimension]; }

std::uint64_t arguments::group_extent(int dimension) const {
  return request_.shape.group_extent[dimension];
}

}  // namespace clk::detail
