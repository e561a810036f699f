#include "opencl/stopwatch.hpp"

namespace clk::detail::opencl {
namespace {

event_handle retained(cl_event event) {
  check(clRetainEvent(event), "clRetainEvent");
  return event_handle(event);
}

}  // namespace

command_target stopwatch::start(command_target to, cl_command_queue timing_queue) {
  own_queue_ = to.queue;
  timing_queue_ = timing_queue;
  before_ = enqueue("clEnqueueMarkerWithWaitList", clEnqueueMarkerWithWaitList, to.queue,
                    to.wait_count, to.wait_list);
  check(clFlush(to.queue), "clFlush");  // another queue may wait only for what has been flushed
  awaited_ = before_.get();
  return {timing_queue, 1, &awaited_};
}

event_handle stopwatch::stop(cl_event first, cl_event last) {
  check(clFlush(timing_queue_), "clFlush");
  event_handle after =
      enqueue("clEnqueueBarrierWithWaitList", clEnqueueBarrierWithWaitList, own_queue_, 1U, &last);
  const std::scoped_lock lock(mutex_);
  first_ = retained(first != nullptr ? first : last);
  last_ = retained(last);
  return after;
}

bool stopwatch::has_stopped() {
  const std::scoped_lock lock(mutex_);
  return last_ != nullptr;
}

std::optional<stopwatch::seconds> stopwatch::elapsed() {
  const std::scoped_lock lock(mutex_);
  if (last_ == nullptr || status_of(last_.get()) > CL_COMPLETE) return std::nullopt;
  cl_ulong start = 0;
  cl_ulong end = 0;
  if (clGetEventProfilingInfo(first_.get(), CL_PROFILING_COMMAND_START, sizeof start, &start,
                              nullptr) != CL_SUCCESS ||
      clGetEventProfilingInfo(last_.get(), CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr) !=
          CL_SUCCESS)
    return seconds(-1);
  return std::chrono::nanoseconds(end - start);
}

}  // namespace clk::detail::opencl
