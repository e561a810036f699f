// A GPU reads pinned memory about ten times faster than ordinary memory. So a large transfer goes
// in pieces through a few pinned slots: the host's cores copy one piece while the GPU moves
// another.
#include "opencl/transfer.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>

#include "host/memory.hpp"
#include "host/parallel.hpp"
#include "support/arithmetic.hpp"
#include "support/profile.hpp"

namespace clk::detail::opencl {
namespace {

constexpr std::size_t largest_small_read = 64 << 10;
constexpr std::size_t smallest_staged = 4 << 20;
constexpr std::size_t slot_bytes = 16 << 20;
constexpr std::size_t slot_count = 3;

event_handle start_write(const memory& to, std::size_t offset, const void* from,
                         std::size_t bytes) {
  return enqueue("clEnqueueWriteBuffer", clEnqueueWriteBuffer, to.owner().transfer_queue(),
                 to.get(), CL_FALSE, offset, bytes, from, 0, nullptr);
}

event_handle start_read(const memory& from, std::size_t offset, void* to, std::size_t bytes) {
  return enqueue("clEnqueueReadBuffer", clEnqueueReadBuffer, from.owner().transfer_queue(),
                 from.get(), CL_FALSE, offset, bytes, to, 0, nullptr);
}

/// Allocated at its first use.
template <std::size_t Bytes>
class pinned_memory {
 public:
  std::mutex mutex;  // hold it while using the memory

  std::byte* data(device& owner) {
    if (mapped_ != nullptr) return mapped_;
    memory_handle pinned(create("clCreateBuffer", clCreateBuffer, owner.context(),
                                CL_MEM_ALLOC_HOST_PTR, Bytes, nullptr));
    mapped_ = static_cast<std::byte*>(
        create("clEnqueueMapBuffer", clEnqueueMapBuffer, owner.transfer_queue(), pinned.get(),
               CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, Bytes, 0, nullptr, nullptr));
    pinned_ = std::move(pinned);
    return mapped_;
  }

 private:
  memory_handle pinned_;
  std::byte* mapped_ = nullptr;
};

using pinned_slots = pinned_memory<slot_count * slot_bytes>;

/// One transfer's use of its device's slots. Piece `n` goes through slot `n % slot_count`.
class staged_transfer {
 public:
  staged_transfer(device& owner, std::size_t bytes)
      : queue_(owner.transfer_queue()),
        lock_(state_of<pinned_slots>(owner).mutex),
        slots_(state_of<pinned_slots>(owner).data(owner)),
        bytes_(bytes),
        piece_bytes_(std::clamp<std::size_t>(next_multiple(bytes / 8, 4096), 2 << 20, slot_bytes)) {
  }

  ~staged_transfer() {
    if (std::ranges::any_of(moving_, [](const auto& event) { return event != nullptr; })) {
      clFinish(queue_);  // after a failure, the next transfer must find the slots idle
    }
  }

  [[nodiscard]] std::size_t pieces() const { return divide_up(bytes_, piece_bytes_); }
  [[nodiscard]] std::size_t offset(std::size_t piece) const { return piece * piece_bytes_; }
  [[nodiscard]] std::size_t size(std::size_t piece) const {
    return std::min(piece_bytes_, bytes_ - offset(piece));
  }
  [[nodiscard]] std::byte* slot(std::size_t piece) const {
    return slots_ + piece % slot_count * slot_bytes;
  }

  void started(std::size_t piece, event_handle event) {
    moving_[piece % slot_count] = std::move(event);
    check(clFlush(queue_), "clFlush");
  }

  void wait_for_slot(std::size_t piece) {
    const event_handle event = std::move(moving_[piece % slot_count]);
    if (event != nullptr) complete(queue_, event.get(), "a transfer");
  }

 private:
  cl_command_queue queue_;
  std::scoped_lock<std::mutex> lock_;
  std::byte* slots_;
  std::size_t bytes_;
  std::size_t piece_bytes_;
  std::array<event_handle, slot_count> moving_;
};

void staged_write(const memory& to, std::size_t offset, const std::byte* from, std::size_t bytes,
                  std::byte* snapshot) {
  staged_transfer staged(to.owner(), bytes);
  for (std::size_t piece = 0; piece < staged.pieces(); ++piece) {
    staged.wait_for_slot(piece);
    if (snapshot != nullptr) {
      host::copy_twice(snapshot + staged.offset(piece), staged.slot(piece),
                       from + staged.offset(piece), staged.size(piece));
    } else {
      host::copy(staged.slot(piece), from + staged.offset(piece), staged.size(piece));
    }
    staged.started(piece, start_write(to, offset + staged.offset(piece), staged.slot(piece),
                                      staged.size(piece)));
  }
  for (std::size_t slot = 0; slot < slot_count; ++slot) staged.wait_for_slot(slot);
}

void staged_read(const memory& from, std::size_t offset, std::size_t bytes,
                 const part_taker& take) {
  staged_transfer staged(from.owner(), bytes);
  std::size_t next = 0;
  for (std::size_t piece = 0; piece < staged.pieces(); ++piece) {
    for (; next < std::min(piece + slot_count, staged.pieces()); ++next) {
      staged.started(next, start_read(from, offset + staged.offset(next), staged.slot(next),
                                      staged.size(next)));
    }
    staged.wait_for_slot(piece);
    take(staged.slot(piece), {staged.offset(piece), staged.offset(piece) + staged.size(piece)});
  }
}

void read_in_place(const memory& from, std::size_t offset, void* to, std::size_t bytes,
                   cl_command_queue queue) {
  void* mapped = create("clEnqueueMapBuffer", clEnqueueMapBuffer, queue, from.get(), CL_TRUE,
                        CL_MAP_READ, offset, bytes, 0, nullptr, nullptr);
  std::memcpy(to, mapped, bytes);
  check(clEnqueueUnmapMemObject(queue, from.get(), mapped, 0, nullptr, nullptr),
        "clEnqueueUnmapMemObject");
}

void record_transfer(std::string_view label, const device& owner, std::size_t bytes,
                     profile_clock::time_point start) {
  record({nullptr, label, bytes, owner.name, "transfers", start, profile_clock::now() - start});
}

}  // namespace

bool is_staged(const device& owner, std::size_t bytes) {
  return bytes >= smallest_staged && !owner.has(quirk::is_simulator);
}

void write_bytes(const memory& to, std::size_t offset, const void* from, std::size_t bytes) {
  cl_command_queue queue = to.owner().transfer_queue();
  check(clEnqueueWriteBuffer(queue, to.get(), CL_TRUE, offset, bytes, from, 0, nullptr, nullptr),
        "clEnqueueWriteBuffer");
  check(clFinish(queue), "clFinish");  // blocking only means that the driver has taken the bytes
}

void read_bytes(const memory& from, std::size_t offset, void* to, std::size_t bytes,
                cl_command_queue queue) {
  if (queue == nullptr) queue = from.owner().transfer_queue();
  if (from.is_near_host()) return read_in_place(from, offset, to, bytes, queue);
  // Even a few bytes arrive microseconds sooner in pinned memory. The read may wait for a long
  // kernel, so other threads do without rather than wait for their turn.
  auto& landing = state_of<pinned_memory<largest_small_read>>(from.owner());
  std::unique_lock lock(landing.mutex, std::defer_lock);
  const bool is_pinned =
      bytes <= largest_small_read && !from.owner().has(quirk::is_simulator) && lock.try_lock();
  void* const first_stop = is_pinned ? landing.data(from.owner()) : to;
  check(clEnqueueReadBuffer(queue, from.get(), CL_TRUE, offset, bytes, first_stop, 0, nullptr,
                            nullptr),
        "clEnqueueReadBuffer");
  if (is_pinned) std::memcpy(to, first_stop, bytes);
}

void upload(const memory& to, std::size_t offset, const void* from, std::size_t bytes,
            std::byte* snapshot) {
  const auto start = profile_clock::now();
  if (is_staged(to.owner(), bytes)) {
    staged_write(to, offset, static_cast<const std::byte*>(from), bytes, snapshot);
  } else {
    write_bytes(to, offset, snapshot != nullptr ? std::memcpy(snapshot, from, bytes) : from, bytes);
  }
  count(&counters::bytes_to_device, bytes);
  record_transfer("host to device", to.owner(), bytes, start);
}

void download(const memory& from, std::size_t offset, void* to, std::size_t bytes,
              cl_command_queue queue) {
  const auto start = profile_clock::now();
  if (is_staged(from.owner(), bytes)) {
    staged_read(from, offset, bytes, [&](const std::byte* first, interval part) {
      host::copy(static_cast<std::byte*>(to) + part.begin, first, part.size());
    });
  } else {
    read_bytes(from, offset, to, bytes, queue);
  }
  count(&counters::bytes_to_host, bytes);
  record_transfer("device to host", from.owner(), bytes, start);
}

void download(const memory& from, std::size_t offset, std::size_t bytes, const part_taker& take) {
  const auto start = profile_clock::now();
  if (is_staged(from.owner(), bytes)) {
    staged_read(from, offset, bytes, take);
  } else {
    host::block landing(bytes, 1);
    landing.note_touched();
    read_bytes(from, offset, landing.data(), bytes);
    take(landing.data(), {0, bytes});
  }
  count(&counters::bytes_to_host, bytes);
  record_transfer("device to host", from.owner(), bytes, start);
}

}  // namespace clk::detail::opencl
