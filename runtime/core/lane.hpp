// An in-order stream of operations on one device: what a `clk::queue` refers to.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <clk/device.hpp>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "core/chain.hpp"
#include "core/operation.hpp"
#include "opencl/device.hpp"
#include "opencl/fault_log.hpp"
#include "opencl/memory.hpp"

namespace clk::detail {

using opencl::command_target;

/// The resources of some consecutive operations, which so share one reference to each.
class kept_resources {
 public:
  /// After this, adding so many cannot fail.
  void make_room(std::size_t count) { all_.reserve(std::bit_ceil(all_.size() + count)); }
  /// The caller has locked the resources.
  void add(std::span<const operation::use> uses);
  void clear() { all_.clear(); }

 private:
  std::vector<std::shared_ptr<resource>> all_;
  std::uint64_t number_ = 0;  // new each time that it starts to fill
};

/// An operation is submitted, finishes on the device, and is then retired by whichever thread next
/// waits or polls: that reads its faults and lets go of its buffers. Lanes are never destroyed.
///
/// Locks are taken in the order: storage, lane, program. No lane's lock is held during a wait.
class lane {
 public:
  /// The lane of launches that name no queue.
  static lane& default_for(device_properties& device);
  /// A lane that no other queue is using, until the last copy of the result is gone.
  static std::shared_ptr<lane> borrow(device_properties& device);
  static std::vector<lane*> all();

  [[nodiscard]] device_properties& device() const { return device_; }
  /// Null on the host, where nothing is ever in flight.
  [[nodiscard]] opencl::device* driver() const {
    return device_.is_host ? nullptr : static_cast<opencl::device*>(&device_);
  }
  [[nodiscard]] const std::string& name() const { return name_; }
  /// Stands for the queue that has the lane now.
  [[nodiscard]] std::uint64_t queue_number() const {
    return queue_number_.load(std::memory_order_relaxed);
  }

  /// Gives the OpenCL queue to other code, whose commands `drain` then waits for too.
  cl_command_queue expose();
  [[nodiscard]] bool is_exposed() const { return exposed_; }

  /// Calls `enqueue(command_target)`, which must set `work.last_command` unless `work.quiet` is
  /// still set, or throw having enqueued nothing. It first waits if too much is in flight.
  /// If `work` is `fusable`, the lane may enqueue it in its own way instead.
  template <class Enqueue>
  void submit(operation& work, Enqueue enqueue, const step* fusable = nullptr) {
    std::unique_lock lock(mutex_);
    make_room(lock);
    if (timed_ || exposed_ || !work.awaited.empty()) fusable = nullptr;
    fusable != nullptr ? chain_.make_way_for(*fusable) : chain_.end();
    const command_target to = prepare(work);
    if (fusable == nullptr || !chain_.add(work, *fusable)) enqueue(to);
    kept_for(work.serial).add(work.uses);
    in_flight_[++submitted_ % capacity] = operation_ptr(work);
  }

  /// Submits a command that does nothing, and finishes after all before it.
  void submit_marker(operation& work);

  // These are only for use with the lane's lock.
  [[nodiscard]] cl_command_queue queue() const { return queue_; }
  opencl::fault_log& fault_log(std::size_t sink_bytes, std::uint64_t items);
  /// At least so many bytes, which one operation after another may use.
  const opencl::memory& scratch(std::size_t bytes);
  /// A second queue, whose commands are timed.
  cl_command_queue timing_queue();
  /// Says that the driver will need the dynamic loader for this operation.
  void note_loads_code(const operation& work);

  /// Whether any lane has such an operation. While the driver waits for the loader, it starts no
  /// kernel on any other.
  static bool may_be_loading_code();

  /// For the chains' watcher. Says whether launches may still be held back.
  bool end_stalled_chain();

  [[nodiscard]] bool has_retired(std::uint64_t serial) const { return serial <= retired_; }
  /// The operation with this serial; null if it is retired. It takes the lane's lock.
  operation_ptr unretired(std::uint64_t serial);

  /// Makes sure that what has been submitted starts without further calls.
  void flush();
  /// An operation that has an event, is flushed, and finishes with `work` or very soon after; null
  /// if `work` is retired.
  operation_ptr event_for(operation& work);
  /// The queue, if a command put on it now would follow `work` directly; else null. A blocking read
  /// there takes one round trip to the device, where a wait and then a read take two.
  cl_command_queue queue_behind(const operation& work);
  /// Returns once `work`, a command of this lane, is retired. Its failures are not thrown.
  void wait(operation& work);
  /// Call it once the commands up to this one are known to have finished.
  void retire_through(std::uint64_t serial);
  /// Waits for everything submitted so far.
  void drain();
  /// Retires what has finished, without waiting for the rest.
  void poll();
  /// Waits for the device whatever has gone wrong, so that it is no longer using host memory.
  void settle() noexcept;

 private:
  lane(device_properties& device, std::string name);
  static lane& create(device_properties& device, std::string name);

  void make_room(std::unique_lock<std::mutex>& lock);
  command_target prepare(operation& work);
  void open_queue();
  [[nodiscard]] const operation_ptr& at(std::uint64_t serial) const {
    return in_flight_[serial % capacity];
  }
  kept_resources& kept_for(std::uint64_t serial) { return kept_[serial / batch % kept_.size()]; }
  [[nodiscard]] operation_ptr first_with_event(std::uint64_t serial) const;
  void give_last_an_event();
  /// The same for a caller that goes on with the chain, which must hold nothing back.
  void mark_last();
  [[nodiscard]] bool is_running();
  void watch_code_loading(const operation& work);
  void wait_unwatched(operation& work);
  void wait_for_all(std::unique_lock<std::mutex>& lock);

  void retire(operation& work, std::uint64_t finished);

  static constexpr std::size_t capacity = opencl::fault_log::slots;
  static constexpr std::size_t batch = 16;

  device_properties& device_;
  std::string name_;
  std::atomic<std::uint64_t> queue_number_;
  std::atomic<cl_command_queue> queue_{nullptr};
  std::vector<opencl::queue_handle> owned_queues_;  // a second, if timing starts late
  std::atomic<bool> exposed_{false};

  std::mutex mutex_;
  std::array<operation_ptr, capacity> in_flight_;  // by serial, modulo the capacity
  std::uint64_t submitted_ = 0;
  std::atomic<std::uint64_t> retired_ = 0;  // changed only with the lock
  std::array<kept_resources, capacity / batch + 1> kept_;
  std::uint64_t loads_code_through_ = 0;
  bool timed_ = false;
  chain chain_{*this};
  std::vector<cl_event> wait_list_;
  std::vector<std::unique_ptr<opencl::fault_log>>
      fault_logs_;                                   // one for each size of sink and place
  std::map<std::size_t, opencl::memory> scratches_;  // by size, a power of two
  opencl::queue_handle timing_queue_;
};

}  // namespace clk::detail
