#include "opencl/commands.hpp"

#include <algorithm>
#include <clk/error.hpp>
#include <utility>

namespace clk::detail::opencl {
namespace {

/// Drivers count in 32 bits, some with a sign.
constexpr std::size_t largest_piece = std::size_t{1} << 30;

/// More than any device asks for.
constexpr std::size_t sub_buffer_alignment = 1 << 20;

template <class Enqueue>
command_events in_pieces(command_target to, std::size_t bytes, Enqueue enqueue_piece) {
  command_events events;
  for (std::size_t done = 0; done < bytes; done += largest_piece) {
    if (events.first == nullptr) events.first = std::move(events.last);
    try {
      events.last = enqueue_piece(to, done, std::min(largest_piece, bytes - done));
    } catch (const error&) {
      if (done != 0) clFinish(to.queue);  // nothing will keep track of the earlier pieces
      throw;
    }
    to = {to.queue, 0, nullptr};
  }
  return events;
}

}  // namespace

command_events enqueue_fill(command_target to, cl_mem memory, interval bytes,
                            std::span<const std::byte> pattern) {
  return in_pieces(to, bytes.size(), [&](command_target next, std::size_t done, std::size_t size) {
    // NVIDIA cuts the offset, counted in patterns, to 32 bits. A sub-buffer's origin is kept whole.
    const std::size_t first = bytes.begin + done;
    const bool is_far = (first + size) / pattern.size() > INT32_MAX;
    const std::size_t origin = is_far ? first / sub_buffer_alignment * sub_buffer_alignment : 0;
    const cl_buffer_region region{origin, first - origin + size};
    const memory_handle part(is_far ? create("clCreateSubBuffer", clCreateSubBuffer, memory, 0,
                                             CL_BUFFER_CREATE_TYPE_REGION, &region)
                                    : nullptr);
    return enqueue("clEnqueueFillBuffer", clEnqueueFillBuffer, next.queue,
                   is_far ? part.get() : memory, pattern.data(), pattern.size(), first - origin,
                   size, next.wait_count, next.wait_list);
  });
}

command_events enqueue_copy(command_target to, cl_mem source, interval bytes, cl_mem destination,
                            std::size_t offset) {
  return in_pieces(to, bytes.size(), [&](command_target next, std::size_t done, std::size_t size) {
    return enqueue("clEnqueueCopyBuffer", clEnqueueCopyBuffer, next.queue, source, destination,
                   bytes.begin + done, offset + done, size, next.wait_count, next.wait_list);
  });
}

}  // namespace clk::detail::opencl
