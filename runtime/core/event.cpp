#include <clk/event.hpp>

#include "core/callbacks.hpp"
#include "core/devices.hpp"
#include "support/process.hpp"

namespace clk {

using handles = detail::operation::handles;

detail::timing_request::timing_request() { start_timing_commands(); }

event::event(const event& other) : operation_(other.operation_) {
  if (operation_ == nullptr) return;
  operation_->held_by.store(handles::several, std::memory_order_relaxed);
  operation_->retain();
}

event::~event() {
  if (operation_ == nullptr) return;
  if (operation_->held_by.load(std::memory_order_relaxed) == handles::one)
    operation_->held_by.store(handles::none, std::memory_order_relaxed);
  operation_->release();
}

void event::wait() const {
  if (operation_ == nullptr) return;
  detail::refuse_after_fork();
  detail::wait_until_retired(*operation_);
  operation_->failures.throw_to_waiter();
}

bool event::done() const {
  if (operation_ == nullptr || operation_->is_retired()) return true;
  detail::refuse_after_fork();
  operation_->owner->poll();
  return operation_->is_retired();
}

std::chrono::nanoseconds event::measured_duration() const {
  wait();
  return operation_ != nullptr ? operation_->duration() : std::chrono::nanoseconds(0);
}

bool event::stopped() const { return operation_ != nullptr && operation_->stopped; }

event event::add_callback(std::function<void()> callback) const {
  detail::refuse_after_fork();
  detail::operation_ptr earlier;
  if (operation_ != nullptr) {
    earlier = detail::operation_ptr(*operation_);
    earlier->held_by.store(handles::several, std::memory_order_relaxed);
  } else {
    earlier = detail::operation::create(detail::current_lane());
    earlier->mark_retired();
  }
  return event(detail::call_after(earlier, std::move(callback)).detach());
}

void finish() {
  detail::refuse_after_fork();
  // Callbacks can launch, and add callbacks of their own.
  while (detail::wait_for_callbacks()) {
  }
  for (detail::lane* each : detail::lane::all()) each->drain();
  detail::throw_pending_failures();
}

}  // namespace clk
