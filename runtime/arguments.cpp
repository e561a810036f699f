#include "arguments.hpp"

#include <algorithm>
#include <clk/error.hpp>
#include <cstring>

#include "host/page_faults.hpp"
#include "outputs.hpp"
#include "support/text.hpp"

namespace clk::detail {
namespace {

/// Whether two of `uses` overlap, and one of those is written.
template <class Uses, class Overlap>
bool has_conflict(const Uses& uses, Overlap overlap) {
  for (auto first = uses.begin(); first != uses.end(); ++first) {
    for (auto second = uses.begin(); second != first; ++second) {
      if ((writes(first->how) || writes(second->how)) && overlap(*first, *second)) return true;
    }
  }
  return false;
}

/// A captured reference may lead to a buffer's protected page. Its fault cannot be served once a
/// launch on the host has locked that buffer.
void touch(const void* bytes, std::size_t size) {
  if (!host::catches_page_faults() || size == 0) return;
  const auto* const first = static_cast<const volatile char*>(bytes);
  for (std::size_t at = 0; at < size; at += host::page_size()) static_cast<void>(first[at]);
  static_cast<void>(first[size - 1]);
}

}  // namespace

arguments::arguments(const launch_request& request, bool for_device)
    : request_(request), for_device_(for_device) {
  request.desc.marshal(request.kernel, *this);
}

bool arguments::has_distinct_ranges() const {
  const auto buffers_overlap = [](const storage_use& a, const storage_use& b) {
    return a.target == b.target && a.bytes.overlaps(b.bytes);
  };
  const auto ranges_overlap = [](const host_range_use& a, const host_range_use& b) {
    return a.addresses.overlaps(b.addresses);
  };
  return !has_conflict(buffers, buffers_overlap) && !has_conflict(host_ranges, ranges_overlap);
}

bool arguments::has_zero_offsets() const {
  return host_ranges.empty() &&
         std::ranges::all_of(buffers, [](const storage_use& use) { return use.bytes.begin == 0; });
}

void arguments::value(const void* bytes, std::size_t size) {
  if (!for_device_) return touch(bytes, size);
  list.push_back({argument::kind::value, values.size(), size});
  const auto* const first = static_cast<const std::byte*>(bytes);
  values.insert(values.end(), first, first + size);
}

void arguments::large_value(const void* bytes, std::size_t size) {
  if (!for_device_) return touch(bytes, size);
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
    list.push_back({argument::kind::empty_range, 0, 0});
  } else if (std::shared_ptr<storage> target = storage::containing(first)) {
    const interval range = target->bytes_at(first, bytes);
    if (range.end > target->size()) {
      throw error(concat("a span of ", count, " elements reaches past the end of its buffer"));
    }
    has_span_of_buffer_ |= std::ranges::count(request_.buffers_as_spans, first) == 0;
    list.push_back({argument::kind::buffer, buffers.size(), count});
    buffers.push_back({std::move(target), range, how});
  } else {
    const auto address = reinterpret_cast<std::uintptr_t>(first);
    list.push_back({argument::kind::host_range, host_ranges.size(), count});
    host_ranges.push_back({{address, address + bytes}, terminator * element_size, how});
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

void arguments::output(std::size_t position, const own_element& where) {
  // A launch that fails leaves some elements as they were.
  if (!for_device_ || opencl::can_fault(request_.desc.traits, proved)) return;
  const auto [kind, index, count] = list[position];
  if (kind == argument::kind::empty_range || !stays_within(where, request_.shape, count)) {
    outputs.are_exact = false;
    return;
  }
  const bool is_buffer = kind == argument::kind::buffer;
  const interval bytes = is_buffer ? buffers[index].bytes : host_ranges[index].addresses;
  if (outputs.count++ == 0) outputs.first = where;
  outputs.bytes_per_item += bytes.size() / count;
  // With options, it may be stopped early.
  if (request_.options == nullptr && covers(where, request_.shape, count))
    (is_buffer ? buffers[index].overwritten : host_ranges[index].overwritten) = true;
}

std::uint64_t arguments::extent(int dimension) const { return request_.shape.extent[dimension]; }

std::uint64_t arguments::group_extent(int dimension) const {
  return request_.shape.group_extent[dimension];
}

}  // namespace clk::detail
