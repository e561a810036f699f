// Waiting for launches.
#pragma once

// Just the durations and clocks. The rest of <chrono> would add a tenth or more to each compile.
#include <bits/chrono.h>

#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

namespace clk {
namespace detail {

class operation;

/// Timing a launch costs more than a small launch itself, and has to be asked for in advance. So it
/// is off unless some code that calls `event::duration` has been loaded, which creates one of
/// these.
struct timing_request {
  timing_request();
};

template <class>
[[gnu::init_priority(102), gnu::visibility("hidden")]] inline const timing_request timing_requested;

}  // namespace detail

/// The completion of a launch or a callback. Dropping it neither waits nor cancels.
class event {
 public:
  /// An event that is already done.
  event() = default;
  /// For the runtime. It takes over one reference.
  explicit event(detail::operation* retained) : operation_(retained) {}
  event(const event& other);
  event(event&& other) noexcept : operation_(std::exchange(other.operation_, nullptr)) {}
  event& operator=(event other) noexcept {
    std::swap(operation_, other.operation_);
    return *this;
  }
  ~event();

  /// Blocks until it is done. Throws if it failed, or used the results of a launch that did, unless
  /// that failure has been thrown to this thread before.
  void wait() const;

  /// Whether `wait` would return at once. It does not throw a kernel's failure.
  [[nodiscard]] bool done() const;

  /// Waits, and gives the time it ran for.
  template <class Used = void>
  [[nodiscard]] std::chrono::nanoseconds duration() const {
    static_cast<void>(&detail::timing_requested<Used>);
    return measured_duration();
  }

  /// Whether a stop request left some indexes out.
  [[nodiscard]] bool stopped() const;

  /// Calls `callback()` or `callback(event)` on a runtime thread once this is done, even if it
  /// failed. The result is done when the callback has returned, and fails if it throws.
  template <class Callback>
  event then(Callback callback) const {
    // Sharing it lets a std::function hold a callback that cannot be copied.
    return add_callback([held = std::make_shared<Callback>(std::move(callback)), self = *this] {
      if constexpr (std::is_invocable_v<Callback&>) {
        (*held)();
      } else {
        (*held)(self);
      }
    });
  }

 private:
  [[nodiscard]] std::chrono::nanoseconds measured_duration() const;
  [[nodiscard]] event add_callback(std::function<void()> callback) const;

  detail::operation* operation_ = nullptr;
};

/// Waits for every launch and callback of every queue, and throws the failures that no thread has
/// been thrown, and those of this thread's own launches that it has not.
void finish();

}  // namespace clk
