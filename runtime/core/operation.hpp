// A piece of work that may still be running: what a `clk::event` refers to.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "opencl/api.hpp"
#include "opencl/commands.hpp"
#include "opencl/fault_log.hpp"
#include "support/failure.hpp"
#include "support/kernel_info.hpp"
#include "support/profile.hpp"

namespace clk::detail {

class lane;
class operation;

/// Something that a lane keeps alive for its operations, and that passes failures from its writers
/// to its readers.
struct resource {
  virtual ~resource() = default;
  virtual std::shared_ptr<resource> share() = 0;

  failure_list failures;
  std::uint64_t keeper = 0;  // the number of the last `kept_resources` that it joined
};

/// Shares an operation. Operations are recycled, so that a warm launch allocates nothing.
class operation_ptr {
 public:
  operation_ptr() = default;
  explicit operation_ptr(operation& shared);
  operation_ptr(const operation_ptr& other);
  operation_ptr(operation_ptr&& other) noexcept : target_(std::exchange(other.target_, nullptr)) {}
  operation_ptr& operator=(operation_ptr other) noexcept {
    std::swap(target_, other.target_);
    return *this;
  }
  ~operation_ptr();

  /// These two pass a reference on, which spares a launch two atomic operations.
  static operation_ptr adopt(operation& retained) {
    operation_ptr result;
    result.target_ = &retained;
    return result;
  }
  [[nodiscard]] operation* detach() { return std::exchange(target_, nullptr); }

  explicit operator bool() const { return target_ != nullptr; }
  operation& operator*() const { return *target_; }
  operation* operator->() const { return target_; }

 private:
  operation* target_ = nullptr;
};

/// The parts of an operation that start afresh each time it is recycled.
struct operation_details {
  lane* owner = nullptr;
  origin from;
  std::uint64_t serial = 0;  // its position among its lane's commands; 0 if it ran on the host

  // On a device. If it took several commands, these are the first and the last. An event adds a few
  // microseconds, so one that is `quiet` gets one only if need be. A wait for that may then last
  // until later ones end, which matters only if those are not `brief`.
  bool quiet = false;
  bool brief = false;
  bool timed = false;
  opencl::event_handle first_command;
  opencl::event_handle last_command;
  const kernel_info* kernel = nullptr;
  int rank = 0;
  std::unique_ptr<index_space> space;   // of a placed launch that can fault
  opencl::fault_log* faults = nullptr;  // null if it cannot fault
  bool is_fatal = false;                // nothing waits to be thrown its failure
  std::string_view label;               // what it is, if not a kernel
  std::uint64_t bytes = 0;
  profile_clock::time_point enqueued;  // only when profiling

  // On the host.
  std::chrono::nanoseconds host_duration{0};
  bool stopped = false;
};

class operation : public operation_details {
 public:
  static operation_ptr create(lane& owner);

  /// Whether it has finished and its failures are known.
  [[nodiscard]] bool is_retired() const { return retired_.load(std::memory_order_acquire); }
  void mark_retired() { retired_.store(true, std::memory_order_release); }

  /// How long it ran for. It must be retired.
  [[nodiscard]] std::chrono::nanoseconds duration() const;
  /// When it began, by the host's clock. It must be a retired command, enqueued while profiling.
  [[nodiscard]] profile_clock::time_point start_time() const;

  void set_commands(opencl::command_events events) {
    first_command = std::move(events.first);
    last_command = std::move(events.last);
  }

  /// Whether the program may still wait through a `clk::event`. One that is never copied tells
  /// when it goes.
  enum class handles : std::uint8_t { none, one, several };
  std::atomic<handles> held_by{handles::none};

  void retain() noexcept { references_.fetch_add(1, std::memory_order_relaxed); }
  void release() noexcept;

  struct use {
    resource* target;
    bool written;
  };
  std::vector<use> uses;               // emptied when it retires
  std::vector<operation_ptr> awaited;  // on other lanes of its device; likewise
  failure_list failures;

 private:
  std::atomic<std::uint32_t> references_{0};
  std::atomic<bool> retired_{false};
};

inline operation_ptr::operation_ptr(operation& shared) : target_(&shared) { shared.retain(); }

inline operation_ptr::operation_ptr(const operation_ptr& other) : target_(other.target_) {
  if (target_ != nullptr) target_->retain();
}

inline operation_ptr::~operation_ptr() {
  if (target_ != nullptr) target_->release();
}

}  // namespace clk::detail
